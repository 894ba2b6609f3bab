// SPDX-License-Identifier: LGPL-2.1-or-later
// Splits a picture into passes: runs of channels that share a window.
#include "kernels/bilateral/bilateral.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "kernels/bilateral/pass.h"
#include "kernels/core/copy.h"

namespace cudavision::bilateral {
namespace {

double scale_for(double sigma) {
  // Below this a step of one weighs under 1e-21, so nothing changes but the risk of overflow.
  constexpr double min_sigma = 0.1;
  return std::sqrt(std::numbers::log2e / 2) / std::max(sigma, min_sigma);
}

/// Nothing, if the channel stays as it is.
std::optional<Window> window_for(const Channel& channel, const Parameters& parameters) {
  const double sigma_value =
      channel.role == Role::chroma ? parameters.sigma_chroma : parameters.sigma_color;
  if (channel.role == Role::alpha || sigma_value == 0 || parameters.sigma_space == 0) {
    return std::nullopt;
  }
  const int radius =
      parameters.radius > 0
          ? parameters.radius
          : static_cast<int>(std::clamp<double>(1.5 * parameters.sigma_space, 1, max_radius));
  return Window{.radius_x = divide_up(radius, channel.subsampling_x),
                .radius_y = divide_up(radius, channel.subsampling_y),
                .scale_x = scale_for(parameters.sigma_space / channel.subsampling_x),
                .scale_y = scale_for(parameters.sigma_space / channel.subsampling_y),
                .scale_value = scale_for(sigma_value)};
}

void filter_on(const auto& processor, const Image& input, const Image& output,
               const Parameters& parameters) {
  for (int first = 0; first < input.channel_count;) {
    const Channel& leader = input.channels[first];
    const std::optional<Window> window = window_for(leader, parameters);
    if (!window) {
      copy_channel(processor, leader, output.channels[first]);
      ++first;
      continue;
    }
    Pass pass;
    pass.window = *window;
    for (; first < input.channel_count && input.channels[first].role == leader.role; ++first) {
      pass.inputs[pass.channel_count] = input.channels[first];
      pass.outputs[pass.channel_count] = output.channels[first];
      ++pass.channel_count;
    }
    run(processor, pass);
  }
}

}  // namespace

void filter(const Executor& executor, const Image& input, const Image& output,
            const Parameters& parameters) {
  std::visit([&](const auto& processor) { filter_on(processor, input, output, parameters); },
             executor);
}

}  // namespace cudavision::bilateral
