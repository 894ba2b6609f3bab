# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudatemplatematch"
ALL_COLUMNS = "template=picture.png subpixel=true"
LIMITS = [
    Limit("wide template", "16384 pixels", "template=16385x1.png", "than 16384 pixels"),
    # Too large for videoconvert too.
    Limit("huge template", "16384 pixels", "template=1x40000.png", "than 16384 pixels"),
    Limit("wide turned template", "2048", "angle-range=1 template=2049x9.png", "at most 2048"),
    Limit("thin turned template", "under 3", "subpixel=true template=9x2.png", "at least 3"),
    Limit("small scale", "0.25 to 4", "scale-range=0.2,1 template=40x40.png", "from 0.25 to 4"),
]
