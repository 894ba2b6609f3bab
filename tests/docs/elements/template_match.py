# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudatemplatematch"
ALL_COLUMNS = "template=picture.png"
LIMITS = [
    Limit("wide template", "16384", "template=16385x1.png", "than 16384 pixels"),
    # Too large for videoconvert too.
    Limit("huge template", "16384", "template=1x40000.png", "than 16384 pixels"),
]
