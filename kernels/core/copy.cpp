// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/core/copy.h"

#include "kernels/core/parallel.h"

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

void copy_image(const Executor& executor, const Image& from, const Image& to) {
  for (int c = 0; c < from.channel_count; ++c) {
    std::visit(
        [&](const auto& processor) { copy_channel(processor, from.channels[c], to.channels[c]); },
        executor);
  }
}

}  // namespace cudavision
