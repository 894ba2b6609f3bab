# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudatracker"
LIMITS = [
    Limit("boxes", "1024 boxes", "boxes=" + "1,1,9,9;" * 1025, "the limit is 1024"),
    Limit("box side", "1 to 32768", "boxes=0,0,32769,9", "between 1 and 32768"),
    Limit("box corner", "±10⁹", "boxes=-1000000001,0,9,9", "beyond 1000000000"),
]
