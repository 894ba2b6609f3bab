// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "tests/check/support/gstcheck.h"

#include <array>

namespace cudavision::test {

struct ElementUnderTest {
  const char* description;  ///< As in gst-launch-1.0.
  int tolerance;            ///< How many levels the back ends may differ by.
};

/// An element listed here gets every test of the `common` suite.
inline constexpr std::array elements_under_test = {
    ElementUnderTest{"cudabilateral", 1},
    ElementUnderTest{"cudalabel", 0},
    ElementUnderTest{"cudabackground", 0},
    ElementUnderTest{"cudadraw", 0},
    ElementUnderTest{"cudathreshold method=adaptive", 0},
    ElementUnderTest{"cudathreshold method=otsu", 0},
    ElementUnderTest{"cudalabel output=colors", 0},
    ElementUnderTest{"cudatemplatematch metric=ssd max-matches=3 template=DOT_PNG", 0},
    ElementUnderTest{"cudamorphology operation=close shape=disc size=7", 0},
    ElementUnderTest{"cudanormxcorr subset=11 search-radius=2 grid-step=24", 0},
    ElementUnderTest{"cudatracker boxes=2,3,20,14", 0},
    ElementUnderTest{"cudameanshift radius=3", 0},
    ElementUnderTest{"cudasusan", 0},
    ElementUnderTest{"cudahistogram", 0},
    ElementUnderTest{"cudaequalize tiles=3", 1},
    ElementUnderTest{"cudapad factor=1.3", 0},
};

/// Adds a test that runs once for each element, with its index in `__i__`.
#define ADD_TEST_FOR_EACH_ELEMENT(tests, test) \
  tcase_add_loop_test(tests, test, 0, elements_under_test.size())

}  // namespace cudavision::test
