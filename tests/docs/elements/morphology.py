# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudamorphology"
LIMITS = [
    Limit("mask columns", "255 cells", "mask=" + "1" * 256, "the limit is 255"),
    Limit("mask rows", "255 cells", "mask=" + "1," * 256, "the limit is 255"),
    Limit("mask frames", "15 frames", "mask=" + "1/" * 16, "the limit is 15"),
    Limit("history", "255 at most", "frames=2 iterations=128", "255 at most"),
]
