// SPDX-License-Identifier: LGPL-2.1-or-later
// Bounds the work, and hands it to a back end.
#include "kernels/meanshift/meanshift.h"

#include <algorithm>
#include <string>

#include "kernels/core/copy.h"
#include "kernels/core/error.h"
#include "kernels/meanshift/job.h"

namespace cudavision::meanshift {
namespace {

void require_bounded_work(const Image& input, const Parameters& parameters) {
  const std::int64_t side = 2 * parameters.radius + 1;
  const std::int64_t affordable = max_comparisons / (side * side * input.width() * input.height());
  if (parameters.iterations > affordable) {
    throw Error(Error::Kind::settings, "iterations must be at most " + std::to_string(affordable) +
                                           " with radius " + std::to_string(parameters.radius) +
                                           " on a frame of " + std::to_string(input.width()) + "x" +
                                           std::to_string(input.height()));
  }
}

std::uint64_t distance_limit(const Image& input, double sigma_color) {
  const double max_value = input.channels[0].sample.max_value();
  return static_cast<std::uint64_t>(
      std::min(sigma_color * sigma_color, color_channels(input) * max_value * max_value));
}

}  // namespace

void filter(const Executor& executor, const Image& input, const Image& output,
            const Parameters& parameters, Scratch& scratch) {
  const Job job{input, output, parameters.radius, parameters.iterations,
                distance_limit(input, parameters.sigma_color)};
  if (job.radius == 0 || job.iterations == 0 || job.limit == 0) {
    copy_image(executor, input, output);
    return;
  }
  require_bounded_work(input, parameters);
  std::visit(
      [&](const auto& processor) {
        run(processor, job, scratch);
        for (int c = color_channels(input); c < input.channel_count; ++c) {
          copy_channel(processor, input.channels[c], output.channels[c]);
        }
      },
      executor);
}

}  // namespace cudavision::meanshift
