# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudathreshold"
LIMITS = [
    Limit("hue", "from 0 to 360 degrees", "hue=0,360.5", "from 0 to 360"),
    Limit("saturation", "1 for a pure colour", "saturation=0,1.01", "from 0 to 1"),
]
