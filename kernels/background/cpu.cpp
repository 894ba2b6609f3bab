// SPDX-License-Identifier: LGPL-2.1-or-later
#include <vector>

#include "kernels/background/pass.h"
#include "kernels/core/parallel.h"
#include "kernels/core/rows.h"

namespace cudavision::background {

void run(const Cpu& /*cpu*/, const Pass& pass, const Mask& mask) {
  constexpr int pixels_per_task = 1 << 14;
  parallel_for(mask.input.height(), divide_up(pixels_per_task, pass.width), [&](int begin, int end) {
    const Pass own = pass;  // No store can alias a local copy.
    std::vector<std::uint16_t> values(own.width);
    std::vector<std::uint8_t> on(own.width);
    for (int y = begin; y < end; ++y) {
      read_intensities(mask.input, y, values);
      for (int x = 0; x < own.width; ++x) {
        on[x] = own.update(x, y, values[x]);
      }
      mask.write_row(y, on);
    }
  });
}

}  // namespace cudavision::background
