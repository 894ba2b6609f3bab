// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <vector>

namespace cudavision {

/// Converts between grey and YUV exactly. GstVideoConverter changes the range only along with the
/// matrix, and is then up to two levels off.
class GreyConversion {
 public:
  static bool serves(const GstVideoInfo& from, const GstVideoInfo& to);

  GreyConversion(const GstVideoInfo& from, const GstVideoInfo& to);

  void convert(const GstVideoFrame& from, GstVideoFrame& to) const;

 private:
  template <class From, class To>
  void convert_rows(const GstVideoFrame& from, GstVideoFrame& to, int begin, int end) const;

  std::vector<std::uint16_t> levels_;  ///< For each stored value, as the target's rows are packed.
};

}  // namespace cudavision
