// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses the method, and copies what is not filtered.
#include "kernels/median/median.h"

#include "kernels/core/copy.h"
#include "kernels/median/methods.h"

namespace cudavision::median {
namespace {

void filter_on(const auto& processor, const Image& input, const Image& output,
               const Parameters& parameters) {
  if (parameters.size == 1 || parameters.threshold >= input.channels[0].sample.max_value()) {
    copy_image(processor, input, output);
  } else if (parameters.size <= max_network_size) {
    filter_planes(processor, imgproc::planes_of(input, output, is_alpha), parameters);
  } else {
    std::vector<Route> routes;
    for (int c = 0; c < input.channel_count; ++c) {
      if (is_alpha(input.channels[c])) {
        copy_channel(processor, input.channels[c], output.channels[c]);
      } else {
        routes.push_back({input.channels[c], output.channels[c]});
      }
    }
    filter_channels(processor, routes, parameters);
  }
}

}  // namespace

void filter(const Executor& executor, const Image& input, const Image& output,
            const Parameters& parameters) {
  std::visit([&](const auto& processor) { filter_on(processor, input, output, parameters); },
             executor);
}

}  // namespace cudavision::median
