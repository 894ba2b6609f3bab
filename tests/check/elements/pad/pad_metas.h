// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "tests/check/support/gstcheck.h"

namespace cudavision::test {

void add_pad_meta_tests(TCase* tests);

}  // namespace cudavision::test
