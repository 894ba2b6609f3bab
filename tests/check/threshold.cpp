// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/suites.h"
void cudavision::test::add_threshold_tests(TCase*) {}
