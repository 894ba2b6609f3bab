# SPDX-License-Identifier: LGPL-2.1-or-later
FACTORY = "cudahistogram"
ALL_COLUMNS = "bins=2"
