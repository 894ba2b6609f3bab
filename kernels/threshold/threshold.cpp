// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns the parameters into integers, and picks the method.
#include "kernels/threshold/threshold.h"

#include <algorithm>

#include "kernels/threshold/color.h"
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

void binarize_on(const auto& processor, const MaskWriter& writer, const Parameters& parameters,
                 Workspace& workspace) {
  const imgproc::Region whole{histogram::Tiling::whole(writer.input).first, nullptr};
  const imgproc::Region& region = parameters.region ? *parameters.region : whole;
  const Mask mask{writer,
                  {workspace.region.view(processor, region), region != whole, parameters.invert}};
  const double max_value = writer.input.channels[0].sample.max_value();
  const auto level = [&](double stored) {
    return static_cast<int>(std::clamp(stored, 0.0, max_value));
  };
  // Nothing to look at has no histogram, and any method leaves it black.
  switch (region.roi.width > 0 ? parameters.method : Method::fixed) {
    case Method::fixed:
      if (parameters.threshold_max) {
        return mask_in_band(processor, mask,
                            {level(parameters.threshold), level(*parameters.threshold_max)});
      }
      return mask_above(processor, mask, level(parameters.threshold));
    case Method::color:
      return mask_in_color(processor, mask, {parameters.color, writer.input.colorimetry});
    case Method::otsu:
      return mask_above_otsu(processor, mask, workspace);
    case Method::adaptive:
      return mask_above_mean(processor, mask, local_mean(parameters), workspace.scratch);
  }
}

}  // namespace

void binarize(const Executor& executor, const Image& input, const Image& output,
              const Parameters& parameters, Workspace& workspace) {
  const MaskWriter writer(input, output, parameters.invert);
  std::visit([&](const auto& processor) { binarize_on(processor, writer, parameters, workspace); },
             executor);
}

}  // namespace cudavision::threshold
