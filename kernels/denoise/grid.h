// SPDX-License-Identifier: LGPL-2.1-or-later
// Steps, as in core/steps.h, for each place of a grid with layers; and arrays for such places.
#pragma once

#include <cstddef>

#include "kernels/core/border.h"
#include "kernels/core/geometry.h"
#include "kernels/core/steps.h"
#include "kernels/core/vectorised.h"

namespace cudavision::denoise {

template <class Item>
struct Grid {
  Item* items = nullptr;
  Size size;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Item& at(int x, int y) const {
    return items[y * size.width + x];
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Item& nearest(int x, int y) const {
    return at(replicate(x, size.width), replicate(y, size.height));
  }
};

/// Hands out consecutive parts of a block of memory. Without a block it only adds up their sizes.
class Arena {
 public:
  explicit Arena(std::uint8_t* block = nullptr) : block_(block) {}

  template <class Item>
  Item* take(std::size_t count) {
    constexpr int cache_line = 128;
    Item* const part = block_ != nullptr ? reinterpret_cast<Item*>(block_ + used_) : nullptr;
    used_ += round_up(count * sizeof(Item), cache_line);
    return part;
  }

  template <class Item>
  Grid<Item> take_grid(Size size) {
    return {take<Item>(static_cast<std::size_t>(size.width) * size.height), size};
  }

  /// Passes over all that a copy of this one has handed out.
  void cover(const Arena& copy) { used_ = std::max(used_, copy.used_); }

  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  std::uint8_t* block_;
  std::size_t used_ = 0;
};

/// Calls `step(x, y, layer)` in any order, within `step.size(layer)`. No layer is larger than the
/// first, and that is not empty.
template <class Step>
void run_grid(const Cpu& /*cpu*/, int layers, const Step& step) {
  constexpr int places_per_task = 4096;
  for (int layer = 0; layer < layers; ++layer) {
    const Size size = step.size(layer);
    parallel_for(size.height, divide_up(places_per_task, std::max(size.width, 1)),
                 [&](int top, int bottom) {
                   run_vectorised([&] {
                     // The compiler knows that no plane overlaps a copy.
                     const Step own = step;
                     for (int y = top; y < bottom; ++y) {
                       for (int x = 0; x < size.width; ++x) {
                         own(x, y, layer);
                       }
                     }
                   });
                 });
  }
}

#ifdef CUDAVISION_HAVE_CUDA
template <class Step>
void run_grid(const Gpu& gpu, int layers, const Step& step);
#endif

}  // namespace cudavision::denoise
