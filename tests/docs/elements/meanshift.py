# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudameanshift"
LIMITS = [
    Limit(
        "mean shift",
        "10¹²",
        "radius=32 iterations=100",
        "iterations must be at most 99",
        (4096, 3500),
    ),
]
