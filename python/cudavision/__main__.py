# SPDX-License-Identifier: LGPL-2.1-or-later
from ._command import main

raise SystemExit(main())
