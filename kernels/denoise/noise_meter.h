// SPDX-License-Identifier: LGPL-2.1-or-later
// Measures the noise of a stream, as a function of brightness and of frequency.
//
// Noise is what the history does not predict. Each sampled patch gives the power of that difference
// at middle frequencies, which codecs keep. Patches vote in a histogram for their brightness, and
// plain ones count most, since an error of motion shows only in detail. A quantile is the variance.
// The first frame has no history, and takes a low quantile of its own patches, much as Ponomarenko
// et al. do ("An automatic approach to lossy compression of AVIRIS images", IGARSS 2007).
#pragma once

#include "kernels/core/memory.h"
#include "kernels/denoise/noise_steps.h"

namespace cudavision::denoise {

class NoiseMeter {
 public:
  NoiseMeter() = default;
  explicit NoiseMeter(Arena& arena)
      : evidence_{arena.take<NoiseEvidence::NewVotes>(max_planes),
                  arena.take<NoiseEvidence::Votes>(max_planes),
                  arena.take<NoiseEvidence::Quantiles>(max_planes)},
        model_(arena.take<NoiseModel>(1)) {}

  /// `comparison` is with the history, or null for the first frame.
  void measure(const auto& processor, int planes, const Picture& picture,
               const Comparison* comparison, const Brightness& brightness) {
    const bool is_compared = comparison != nullptr;
    if (!is_compared) {
      const auto clear = [&](auto* array) {
        fill_zero(processor, reinterpret_cast<std::uint8_t*>(array), max_planes * sizeof *array,
                  "clear the measure of noise");
      };
      clear(evidence_.new_votes);
      clear(evidence_.votes);
      clear(evidence_.quantiles);
    }
    MeasurePatches step{
        picture, is_compared ? *comparison : Comparison{}, is_compared, brightness, 2, evidence_};
    const auto patches = [&] { return step.size(0).width * step.size(0).height; };
    while (patches() > most_patches) {
      step.spacing += 2;
    }
    if (patches() > 0) {
      run_grid(processor, planes, step);
    }
    run_grid(processor, planes,
             FadeVotes{evidence_, was_compared_ ? memory : 0, picture.is_repeat});
    run_grid(processor, planes, FindQuantiles{evidence_, is_compared ? with_history : alone});
    was_compared_ = is_compared;
  }

  /// Sets the model. `measured` gets the mean variance of each plane.
  void fit(const auto& processor, int planes, float given_variance, float factor,
           float* measured) const {
    run_grid(processor, planes, FitModel{evidence_, given_variance, factor, model_, measured});
  }

  [[nodiscard]] const NoiseModel* model() const { return model_; }
  [[nodiscard]] bool has_measured_over_time() const { return was_compared_; }

 private:
  static constexpr int most_patches = 4096;
  static constexpr float memory = 0.75F;  ///< What is left of a vote after a frame.
  static constexpr Rank alone{0.1F, 0.68F};
  /// Above the median, since an encoder leaves noise in some blocks and none in others.
  static constexpr Rank with_history{0.6F, 1.025F};

  NoiseEvidence evidence_;
  NoiseModel* model_ = nullptr;
  bool was_compared_ = false;
};

}  // namespace cudavision::denoise
