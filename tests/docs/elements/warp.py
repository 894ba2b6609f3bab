# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudawarp"
LIMITS = [
    Limit("quad", "up to 1,000,000", "quad=0,0,1000001,0,9,9,0,9", "beyond 1000000"),
    Limit("matrix", "A singular `matrix`", "matrix=1,2,3,2,4,6,0,0,1", "singular"),
]
