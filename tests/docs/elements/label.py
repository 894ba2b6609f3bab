# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudalabel"
ALL_COLUMNS = "count-line=0,0,9,9 measure=shape+intensity accept=area>1"
LIMITS = [
    Limit("roi", "±10⁹", "roi=0,0,1000000001,1", "up to 1000000000", page="results"),
    Limit("line", "±10⁹", "count-line=0,0,1000000001,1", "beyond 1000000000"),
    Limit("accept", "1000 conditions", "accept=" + "x>0;" * 1001, "more than 1000 conditions"),
]
