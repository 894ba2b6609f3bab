// SPDX-License-Identifier: LGPL-2.1-or-later
// Structuring elements: which neighbours a sample is compared with.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "kernels/core/image.h"

namespace cudavision::morphology {

inline constexpr int max_size = 255;
inline constexpr int max_frames = 15;

enum class Shape { rect, disc, cross, diamond };

/// A set of offsets within one frame, in its tightest box.
class Stencil {
 public:
  Stencil() = default;

  /// The offsets in `box` for which `is_set(x, y)` holds.
  Stencil(const Rect& box, const auto& is_set) {
    for (int y = box.y; y < box.y + box.height; ++y) {
      for (int x = box.x; x < box.x + box.width; ++x) {
        cells_.push_back(is_set(x, y) ? 1 : 0);
      }
    }
    trim(box);
  }

  static Stencil rectangle(const Rect& box);

  [[nodiscard]] int left() const { return left_; }
  [[nodiscard]] int right() const { return left_ + width_ - 1; }
  [[nodiscard]] int top() const { return top_; }
  [[nodiscard]] int bottom() const { return top_ + height_ - 1; }
  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] bool empty() const { return cells_.empty(); }

  [[nodiscard]] bool has(int x, int y) const {
    return x >= left_ && x <= right() && y >= top_ && y <= bottom() &&
           cells_[(y - top_) * width_ + x - left_] != 0;
  }

  /// Whether it is a full rectangle that holds the origin. Those can be split and joined freely,
  /// since no path through them leaves the frame.
  [[nodiscard]] bool is_box() const;

  [[nodiscard]] Stencil reflected() const;
  [[nodiscard]] Stencil cropped(const Rect& box) const;

  bool operator==(const Stencil&) const = default;

 private:
  void trim(const Rect& box);

  int left_ = 0;
  int top_ = 0;
  int width_ = 0;
  int height_ = 0;
  std::vector<std::uint8_t> cells_;
};

/// A stencil for each frame, earliest first.
using StructuringElement = std::vector<Stencil>;

/// Its origin is the cell (width / 2, height / 2).
Stencil stencil_of(Shape shape, int width, int height);

/// Reads "010,111,010", with "/" between frames. Blank text gives no frames. Throws Error.
StructuringElement parse_mask(std::string_view text);

/// Consecutive positions.
struct Run {
  int first = 0;
  int length = 0;

  [[nodiscard]] int last() const { return first + length - 1; }
  bool operator==(const Run&) const = default;
};

/// The longest runs of positions from `first` to `last` for which `is_set` holds.
std::vector<Run> find_runs(int first, int last, const auto& is_set) {
  std::vector<Run> runs;
  for (int position = first; position <= last; ++position) {
    if (!is_set(position)) {
      continue;
    }
    if (runs.empty() || runs.back().last() != position - 1) {
      runs.push_back({position, 0});
    }
    ++runs.back().length;
  }
  return runs;
}

}  // namespace cudavision::morphology
