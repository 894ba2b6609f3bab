# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudaextensometer"
LIMITS = [
    Limit("gauges", "1024 gauges", "gauges=" + "9,9,50,9;" * 1025, "more than 1024 gauges"),
    Limit("length", "shorter than a pixel", "gauges=9,9,9.5,9", "shorter than a pixel"),
]
