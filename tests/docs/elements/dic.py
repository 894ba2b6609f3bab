# SPDX-License-Identifier: LGPL-2.1-or-later
from element_cases import Limit

FACTORY = "cudanormxcorr"
ALL_COLUMNS = "measure=principal+rotation+uncertainty"
LIMITS = [
    Limit("corner", "1,000,000 px", "region=0,0,9,0,0,1000001", "beyond 1000000", page="common"),
    Limit("point", "1,000,000 px", "points=1000001,0", "beyond 1000000"),
    Limit(
        "points",
        "1,048,576",
        "grid-step=1 subset=5",
        "1049600 points are too many: with a subset of 5 and a search-radius of 15 the limit is "
        "1048576",
        (1028, 1029),
    ),
    Limit(
        "subsets",
        "2³⁰",
        "subset=255 points=" + "9,9;" * (2**30 // 255**2 + 1),
        f"the limit is {2**30 // 255**2}",
    ),
    Limit(
        "search",
        "2⁴²",
        "subset=255 search-radius=128 points=" + "9,9;" * 1025,
        f"the limit is {2**42 // 255**2 // 257**2}",
    ),
]
