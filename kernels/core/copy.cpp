// SPDX-License-Identifier: LGPL-2.1-or-later
// Copies on the CPU.
#include "kernels/core/copy.h"

#include "kernels/core/parallel.h"
#include "kernels/core/plane.h"

namespace cudavision {

void copy_channel(const Cpu& /*cpu*/, const Channel& from, const Channel& to) {
  constexpr int samples_per_task = 1 << 18;
  parallel_for(from.height, divide_up(samples_per_task, from.width), [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < from.width; ++x) {
        to.sample.store_word(to.at(x, y), from.sample.load_word(from.at(x, y)));
      }
    }
  });
}

void copy_image(const Cpu& /*cpu*/, const Image& input, const Image& output) {
  constexpr int bytes_per_task = 1 << 19;
  for (int c = 0; c < input.channel_count; ++c) {
    if (leads_plane(input, c)) {
      const Plane from = plane_of(input, c);
      const Plane to = plane_of(output, c);
      parallel_for(from.rows, divide_up(bytes_per_task, from.row_bytes), [&](int begin, int end) {
        for (int y = begin; y < end; ++y) {
          std::memcpy(to.row(y), from.row(y), from.row_bytes);
        }
      });
    }
  }
}

void copy_image(const Executor& executor, const Image& input, const Image& output) {
  std::visit([&](const auto& processor) { copy_image(processor, input, output); }, executor);
}

}  // namespace cudavision
