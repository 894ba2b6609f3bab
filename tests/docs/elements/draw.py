# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudadraw"
LIMITS = [
    Limit("field range", "±10³⁰", "field-range=0,1.1e30", "beyond 1e30"),
]
