// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <vector>

#include "gst/video/size.h"
#include "tests/check/support/samples.h"

namespace cudavision::test {

/// Makes a large frame of a small one, by repeating its second tile across and down. The first tile
/// and the last two stay at the edges.
class Tiling {
 public:
  /// The sides of a tile are even.
  Tiling(const std::string& format, Size large, Size tile);

  [[nodiscard]] Size small() const { return small_; }
  /// From the small frame's last tiles to the large one's.
  [[nodiscard]] Size shift() const;
  [[nodiscard]] Ref<GstCaps> caps() const;

  /// A large frame whose rows are padded, which takes the deepest formats past 2 GiB.
  [[nodiscard]] Ref<GstBuffer> allocate(GstAllocator* allocator) const;
  void write(const Samples& small, GstBuffer* large) const;
  /// Between `large` and what write() would put there, in levels.
  [[nodiscard]] int largest_difference(const Samples& small, GstBuffer* large) const;

 private:
  void for_each_row(const Samples& small, GstBuffer* large, GstMapFlags access,
                    const auto& visit) const;

  GstVideoInfo large_{};
  Size tile_;
  Size small_;
};

}  // namespace cudavision::test
