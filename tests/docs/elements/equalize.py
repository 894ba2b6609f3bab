# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudaequalize"
LIMITS = [
    Limit("tiles", "Over 16", "tiles=17", "from 1 to 16 for video of 16 bits"),
]
