# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudamedian"
LIMITS = [Limit("even size", "It must be odd", "size=4", "must be odd")]
