// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/bench.h"
void cudavision::bench::add_morphology_cases(std::vector<Case>&) {}
