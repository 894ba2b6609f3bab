// SPDX-License-Identifier: LGPL-2.1-or-later
// The whole element, which has no peer. cases/dic.cpp times its solver.

#include "benchmarks/harness/element.h"

namespace cudavision::bench {
namespace {

void add_cases(std::vector<Case>& cases) {
  add_element_case(cases, {.name = "extensometer",
                           .properties = "gauges=\"250,150,1700,250; 300,900,1600,850\"",
                           .tolerance = 0.001});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
