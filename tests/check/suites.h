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

void add_common_tests(TCase* tests);
void add_negotiation_tests(TCase* tests);
void add_results_tests(TCase* tests);
void add_result_file_tests(TCase* tests);
void add_analytics_tests(TCase* tests);
void add_background_tests(TCase* tests);
void add_bilateral_tests(TCase* tests);
void add_draw_tests(TCase* tests);
void add_equalize_tests(TCase* tests);
void add_histogram_tests(TCase* tests);
void add_label_tests(TCase* tests);
void add_label_tracking_tests(TCase* tests);
void add_meanshift_tests(TCase* tests);
void add_morphology_tests(TCase* tests);
void add_dic_tests(TCase* tests);
void add_pad_tests(TCase* tests);
void add_susan_tests(TCase* tests);
void add_template_match_tests(TCase* tests);
void add_threshold_tests(TCase* tests);
void add_tracker_tests(TCase* tests);
void add_stress_tests(TCase* tests);
void add_live_tests(TCase* tests);
void add_endurance_tests(TCase* tests);
void add_large_frame_tests(TCase* tests);
void add_cuda_failure_tests(TCase* tests);
void add_cuda_memory_tests(TCase* tests);
void add_transfer_tests(TCase* tests);
void add_resource_tests(TCase* tests);

}  // namespace cudavision::test
