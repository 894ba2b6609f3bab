# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudacount"
LIMITS = [
    Limit("lines", "256 lines", "lines=" + "0,0,9,9;" * 257, "more than 256 lines"),
    Limit("zones", "256 zones", "zones=" + "0,0,9,0,0,9;" * 257, "more than 256 zones"),
    Limit("line", "±10⁹", "lines=0,0,1000000001,1", "beyond 1000000000"),
]
