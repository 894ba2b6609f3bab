// SPDX-License-Identifier: LGPL-2.1-or-later
// Background subtraction by an adaptive mixture of Gaussians (MOG2), after Zivkovic and van der
// Heijden, "Efficient adaptive density estimation per image pixel for the task of background
// subtraction", 2006.
//
// Each pixel has up to five Gaussians over its intensity, heaviest first. It is background if it
// lies near one of those that make up the first 90% of the weight. The first Gaussian that matches
// then moves towards it; if none does, a new one takes the place of the lightest.
//
//   LightMeter    if the lighting adapts: frame and model -> gain and offset (light_meter.h)
//   update_quads  a thread for four pixels: frame and model -> model and mask (update.h)
//   GhostFinder   if still things are kept, every few frames: lets the ghosts go (ghosts.h)
//
// The model stays in the processor's memory: a count for each pixel, and a row of floats for each
// weight, mean and variance (pass.h). Only the Gaussians in use are read and written.
//
// Both back ends run mixture.h. Intensities of any depth are scaled to levels first, and no product
// is fused with an addition, so they round alike, and their models do not drift apart.
#pragma once

#include <chrono>
#include <optional>

#include "kernels/background/ghosts.h"
#include "kernels/background/light_meter.h"
#include "kernels/imgproc/staged_region.h"

namespace cudavision::background {

/// Twice this must fit the 32 bits of milliseconds that each pixel has.
inline constexpr std::chrono::seconds longest_keep_still{1'000'000};

enum class Lighting { fixed, adapt };

struct Parameters {
  int history = 1;  ///< At least 1.
  double variance_threshold = 0;
  int level_bits = 8;  ///< The picture's depth stands in for more than that.
  Lighting lighting = Lighting::fixed;
  std::chrono::nanoseconds keep_still{};    ///< 0 leaves it to the mixture.
  std::chrono::nanoseconds elapsed{};       ///< Since the last frame. Only `keep_still` needs it.
  std::optional<imgproc::Region> region{};  ///< The mask is black outside it.
};

/// What a fixed camera usually sees: Zivkovic's adaptive mixture of Gaussians for each pixel.
class Model {
 public:
  /// Writes the mask of the pixels that the model does not explain, and learns from `input`. The
  /// pictures have one format and size, and do not overlap. A new size or `level_bits` starts
  /// afresh; a new depth or range does not.
  void subtract(const Executor& executor, const Image& input, const Image& output,
                const Parameters& parameters);

  /// The next frame is the first, whose mask is empty.
  void reset() { frames_ = 0; }

 private:
  void begin(const Image& input, int level_bits);
  [[nodiscard]] IntensityScale scale_for(const Image& input) const;
  [[nodiscard]] ClipFinder clip_finder_for(const Image& input, const IntensityScale& scale) const;
  Stillness advance_stillness(const Executor& executor, const Pass& pass,
                              const Parameters& parameters);

  Scratch components_;
  Scratch counts_;
  std::int64_t frames_ = 0;
  Size size_;
  int level_bits_ = 0;
  // Of the first frame, in levels.
  unsigned max_level_ = 0;
  double black_ = 0;
  double white_ = 0;

  imgproc::StagedRegion region_;
  LightMeter light_meter_;

  Scratch votes_;
  Scratch candidates_;
  bool has_candidates_ = false;
  std::chrono::nanoseconds now_{};
  GhostFinder ghost_finder_;
};

}  // namespace cudavision::background
