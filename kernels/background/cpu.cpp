// SPDX-License-Identifier: LGPL-2.1-or-later
// The update on the CPU, a pixel at a time.
#include <vector>

#include "kernels/background/update.h"
#include "kernels/core/parallel.h"
#include "kernels/core/rows.h"

namespace cudavision::background {
namespace {

template <class AnyPass>
bool update_pixel(const AnyPass& pass, int x, int y, unsigned intensity) {
  const std::ptrdiff_t pitch = pass.pitch;
  Mixture mixture;
  pass.load(x, y, mixture);
  const bool is_foreground = pass.update(mixture, x, y, intensity);
  for (int i = 0; i < max_components && i < mixture.count; ++i) {
    float* const to = pass.numbers(x, y, i);
    to[0] = mixture.components[i].weight;
    to[pitch] = mixture.components[i].mean;
    to[2 * pitch] = mixture.components[i].variance;
  }
  *pass.count(x, y) = static_cast<std::uint8_t>(mixture.count);
  return is_foreground;
}

template <class AnyPass>
void update_rows(const AnyPass& pass, const MaskWriter& mask) {
  constexpr int pixels_per_task = 1 << 14;
  const int width = mask.input.width();
  parallel_for(mask.input.height(), divide_up(pixels_per_task, width), [&](int begin, int end) {
    const AnyPass own = pass;  // No store can alias a local copy.
    std::vector<std::uint16_t> values(width);
    std::vector<std::uint8_t> on(width);
    for (int y = begin; y < end; ++y) {
      read_intensities(mask.input, y, values);
      for (int x = 0; x < width; ++x) {
        on[x] = update_pixel(own, x, y, values[x]);
      }
      mask.write_row(y, on);
    }
  });
}

}  // namespace

void run(const Cpu& /*cpu*/, const PlainPass& pass, const MaskWriter& mask) {
  update_rows(pass, mask);
}

void run(const Cpu& /*cpu*/, const FullPass& pass, const MaskWriter& mask) {
  update_rows(pass, mask);
}

}  // namespace cudavision::background
