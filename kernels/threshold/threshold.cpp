// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns the parameters into integers, and picks the method.
#include "kernels/threshold/threshold.h"

#include <algorithm>

#include "kernels/threshold/methods.h"

namespace cudavision::threshold {
namespace {

/// Beyond every stored value, and every difference of two.
constexpr double value_limit = 65536;

LocalMean local_mean(const Parameters& parameters) {
  const int window = parameters.window;
  const double offset = std::clamp(parameters.offset, -value_limit, value_limit);
  return {.window = window,
          .before = window / 2,
          .after = (window - 1) / 2,
          .margin = static_cast<std::int64_t>(std::ceil(offset * (window * window)))};
}

void binarize_on(const auto& processor, const MaskWriter& mask, const Parameters& parameters,
                 Workspace& workspace) {
  const double max_value = mask.input.channels[0].sample.max_value();
  switch (parameters.method) {
    case Method::fixed:
      return mask_above(processor, mask,
                        static_cast<int>(std::clamp(parameters.threshold, 0.0, max_value)));
    case Method::otsu:
      return mask_above_otsu(processor, mask, workspace);
    case Method::adaptive:
      return mask_above_mean(processor, mask, local_mean(parameters), workspace.scratch);
  }
}

}  // namespace

void binarize(const Executor& executor, const Image& input, const Image& output,
              const Parameters& parameters, Workspace& workspace) {
  const MaskWriter mask(input, output, parameters.invert);
  std::visit([&](const auto& processor) { binarize_on(processor, mask, parameters, workspace); },
             executor);
}

}  // namespace cudavision::threshold
