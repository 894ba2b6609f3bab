// SPDX-License-Identifier: LGPL-2.1-or-later
// Sets up each frame's levels, learning rate and memory.
#include "kernels/background/background.h"

#include <algorithm>
#include <limits>

#include "kernels/background/update.h"

namespace cudavision::background {

void Model::subtract(const Executor& executor, const Image& input, const Image& output,
                     const Parameters& parameters) {
  constexpr int frames_per_ghost_search = 4;
  if (frames_ == 0 || input.size() != size_ || parameters.level_bits != level_bits_) {
    begin(input, parameters.level_bits);
  }
  const double rate =
      1.0 / static_cast<double>(std::min<std::int64_t>(2 * (frames_ + 1), parameters.history));
  const auto variance_threshold = static_cast<float>(
      std::min<double>(parameters.variance_threshold, std::numeric_limits<float>::max()));
  const int pitch = round_up(size_.width, row_alignment);
  const std::size_t pixels = static_cast<std::size_t>(pitch) * size_.height;
  const imgproc::Region whole{{0, 0, size_.width, size_.height}, nullptr};
  const imgproc::Region& region = parameters.region ? *parameters.region : whole;
  const MaskWriter mask(input, output);
  std::visit(
      [&](const auto& processor) {
        const Pass pass{
            .components = components_.reserve<float>(processor, pixels * floats_per_pixel),
            .counts = counts_.reserve<std::uint8_t>(processor, pixels),
            .pitch = pitch,
            .scale = scale_for(input),
            .is_first = frames_ == 0,
            .learning = Learning::at(rate, variance_threshold)};
        const ClipFinder clipping = clip_finder_for(input, pass.scale);
        const LightChange* light = nullptr;
        if (parameters.lighting == Lighting::adapt) {
          light = light_meter_.measure(executor, pass, input, clipping.limits, region);
        } else {
          light_meter_.reset();
        }
        const Stillness stillness = advance_stillness(executor, pass, parameters);
        if (region == whole && light == nullptr && !stillness.is_on()) {
          run(processor, PlainPass{pass}, mask);
          return;
        }
        run(processor, FullPass{pass, region_.view(processor, region), light, clipping, stillness},
            mask);
        // From the second frame on, so that all memory is allocated by then.
        if (stillness.is_on() && frames_ % frames_per_ghost_search == 1) {
          ghost_finder_.expire_ghosts(executor, input, pass, stillness);
        }
      },
      executor);
  ++frames_;
}

void Model::begin(const Image& input, int level_bits) {
  const unsigned max_value = input.channels[0].sample.max_value();
  frames_ = 0;
  size_ = input.size();
  level_bits_ = level_bits;
  now_ = {};
  // In levels finer than the stored values, rounding alone would count as movement.
  max_level_ = std::min((1U << level_bits) - 1, max_value);
  black_ = input.colorimetry.black * static_cast<double>(max_level_) / max_value;
  white_ = input.colorimetry.white * static_cast<double>(max_level_) / max_value;
  light_meter_.reset();
}

IntensityScale Model::scale_for(const Image& input) const {
  const unsigned max_value = input.channels[0].sample.max_value();
  const Colorimetry& stored = input.colorimetry;
  const double black = stored.black * static_cast<double>(max_level_) / max_value;
  const double white = stored.white * static_cast<double>(max_level_) / max_value;
  const double step = (stored.white - stored.black) / (white_ - black_);
  return {.max_value = max_value,
          .max_level = max_level_,
          .changes_range = black != black_ || white != white_,
          .zero = static_cast<float>(stored.black - black_ * step),
          .step = static_cast<float>(step)};
}

ClipFinder Model::clip_finder_for(const Image& input, const IntensityScale& scale) const {
  constexpr float knee = 22;
  return {.input = input,
          .limits = {static_cast<float>(black_), static_cast<float>(white_),
                     static_cast<float>(max_level_), knee},
          .levels_per_value = 1 / scale.step,
          .chroma = input.colorimetry.chroma_factors()};
}

Stillness Model::advance_stillness(const Executor& executor, const Pass& pass,
                                   const Parameters& parameters) {
  using std::chrono::milliseconds;
  const bool had_candidates =
      std::exchange(has_candidates_, parameters.keep_still.count() > 0 && !pass.is_first);
  if (!has_candidates_) {
    return {};
  }
  constexpr milliseconds wrap{std::int64_t{1} << 32};
  now_ = (now_ + std::min<std::chrono::nanoseconds>(parameters.elapsed, longest_keep_still)) % wrap;
  const std::size_t pixels = static_cast<std::size_t>(pass.pitch) * size_.height;
  return std::visit(
      [&](const auto& processor) {
        const Stillness stillness{
            .votes = votes_.reserve<std::uint8_t>(processor, pixels),
            .candidates = candidates_.reserve<Candidate>(processor, pixels),
            .now = static_cast<std::uint32_t>(std::chrono::round<milliseconds>(now_).count()),
            .keep = static_cast<std::uint32_t>(
                std::chrono::round<milliseconds>(parameters.keep_still).count()),
            .foreground_learning =
                Learning::at(1.0 / std::max(parameters.history, least_foreground_history),
                             pass.learning.variance_threshold)};
        if (!had_candidates) {
          fill_zero(processor, stillness.votes, pixels, "clear the still pixels");
        }
        return stillness;
      },
      executor);
}

}  // namespace cudavision::background
