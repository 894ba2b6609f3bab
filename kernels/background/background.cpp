// SPDX-License-Identifier: LGPL-2.1-or-later
// Sets up each frame's learning rate and memory.
#include "kernels/background/background.h"

#include <algorithm>
#include <limits>

#include "kernels/background/pass.h"

namespace cudavision::background {

void Model::subtract(const Executor& executor, const Image& input, const Image& output,
                     const Parameters& parameters) {
  if (input.width() != width_ || input.height() != height_) {
    width_ = input.width();
    height_ = input.height();
    reset();
  }
  const unsigned max_value = input.channels[0].sample.max_value();
  const Colorimetry& levels = input.colorimetry;
  const double black = levels.black * 255.0 / max_value;
  const double white = levels.white * 255.0 / max_value;
  if (frames_ == 0) {
    black_ = black;
    white_ = white;
  }
  const double step = (levels.white - levels.black) / (white_ - black_);
  const IntensityScale scale{.max_value = max_value,
                             .changes_range = black != black_ || white != white_,
                             .zero = static_cast<float>(levels.black - black_ * step),
                             .step = static_cast<float>(step)};
  const double rate =
      1.0 / static_cast<double>(std::min<std::int64_t>(2 * (frames_ + 1), parameters.history));
  const Learning learning{.rate = static_cast<float>(rate),
                          .min_weight = static_cast<float>(rate * pruning),
                          .variance_threshold = static_cast<float>(std::min<double>(
                              parameters.variance_threshold, std::numeric_limits<float>::max()))};
  const int pitch = round_up(width_, row_alignment);
  const std::size_t pixels = static_cast<std::size_t>(pitch) * height_;
  std::visit(
      [&](const auto& processor) {
        const Pass pass{
            .components = components_.reserve<float>(processor, pixels * floats_per_pixel),
            .counts = counts_.reserve<std::uint8_t>(processor, pixels),
            .pitch = pitch,
            .scale = scale,
            .is_first = frames_ == 0,
            .learning = learning};
        run(processor, pass, MaskWriter(input, output));
      },
      executor);
  ++frames_;
}

}  // namespace cudavision::background
