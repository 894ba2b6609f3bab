// SPDX-License-Identifier: LGPL-2.1-or-later
// Checks on the largest frames, where offsets and counts outgrow 32 bits. Each is tiled from a
// small frame, whose result says what its own must be.
#pragma once

#include <functional>

#include "tests/check/support/results.h"
#include "tests/check/support/tiling.h"

namespace cudavision::test {

/// No power of two, so that an offset that wraps round lands on other samples.
inline constexpr Size odd_tile{58, 54};
/// Divides the frames and CLAHE's tiles, so that all histograms keep their proportions.
inline constexpr Size dividing_tile{64, 4};

/// Large frames of one format and size. An element is named as in gst-launch-1.0.
class LargeFrames {
 public:
  /// The side of the random patch in an otherwise dark frame.
  static constexpr int patch_side = 40;

  /// What a small frame and its large form gave.
  struct Tables {
    std::vector<std::string> columns;
    std::vector<Row> small;
    std::vector<Row> large;
  };

  /// Names an element for a patch whose top left corner is there.
  using ElementAt = std::function<std::string(int x, int y)>;

  LargeFrames(const char* frame_format, Size frame_size) : format(frame_format), size(frame_size) {}

  /// After `frames` random frames, the picture must be the tiles of the small frame's.
  void expect_tiles(const std::string& element, Size tile = odd_tile, int tolerance = 0,
                    unsigned frames = 1);

  /// For a frame that repeats one tile throughout.
  Tables tables_of_tiles(const std::string& element, Size tile);

  /// A patch near the far corner must give the small frame's rows, shifted.
  void expect_patch_found(const std::string& element);
  /// The same, after the patch has moved.
  void expect_patch_followed(const ElementAt& element);
  /// A patch in the very corner must give the small frame's rows, shifted, and its picture.
  void expect_patch_painted(const std::string& element);

  const char* const format;
  const Size size;

 private:
  Ref<GstBuffer> input_;
};

}  // namespace cudavision::test
