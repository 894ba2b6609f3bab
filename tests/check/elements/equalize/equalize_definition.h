// SPDX-License-Identifier: LGPL-2.1-or-later
// cudaequalize, written plainly from its page in the manual.
#pragma once

#include "tests/check/support/samples.h"

namespace cudavision::test {

Samples defined_equalization(const Samples& input);
Samples defined_stretch(const Samples& input, double low, double high);
Samples defined_clahe(const Samples& input, int tiles, double clip_limit);

}  // namespace cudavision::test
