// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "gst/algorithm.h"
#include "gst/ref.h"

namespace cudavision {

/// Warns of a brightness that no sample can have: most likely raw counts, without level-bits.
class LevelComplaint {
 public:
  void check(const Frame& frame, const char* property, double level) {
    const int largest = (1 << frame.level_bits) - 1;
    const bool beyond = level > largest;
    const auto text = adopt(
        beyond ? g_strdup_printf("%s (%g) is above %d, the largest level with level-bits=%d. For "
                                 "raw counts, set level-bits to the video's depth",
                                 property, level, largest, frame.level_bits)
               : nullptr);
    complaint_.warn_if(beyond, frame, text.get());
  }

 private:
  Complaint complaint_;
};

}  // namespace cudavision
