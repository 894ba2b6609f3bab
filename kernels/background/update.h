// SPDX-License-Identifier: LGPL-2.1-or-later
// The update of one pixel, and what each back end provides.
#pragma once

#include "kernels/background/lighting.h"
#include "kernels/background/pass.h"
#include "kernels/background/stillness.h"
#include "kernels/core/executor.h"
#include "kernels/core/mask_writer.h"
#include "kernels/imgproc/region.h"

namespace cudavision::background {

struct PlainPass : Pass {
  /// Learns a pixel's intensity, and returns whether it is foreground.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool update(Mixture& mixture, int /*x*/, int /*y*/,
                                                   unsigned intensity) const {
    const float value = scale.apply(intensity);
    return !mixture.learn(value, learning) && !is_first;
  }
};

/// With a region, changing light or things that stop. It is a type of its own, so that the kernel
/// of PlainPass pays nothing for these.
struct FullPass : Pass {
  imgproc::RegionView region;
  const LightChange* light = nullptr;  ///< Null if the lighting is fixed.
  ClipFinder clipping;
  Stillness stillness;

  /// `x` may lie in the padding of the model's row.
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool update(Mixture& mixture, int x, int y,
                                                   unsigned intensity) const {
    const float value = scale.apply(intensity);
    const std::ptrdiff_t index = std::ptrdiff_t{y} * pitch + x;
    if (light != nullptr && light->happened) {
      relight(mixture, index, {*light, clipping.limits, value, clipping.extremes(x, y, value)});
    }
    const bool is_foreground = stillness.is_on() ? stillness.update(mixture, index, value, learning)
                                                 : !mixture.learn(value, learning);
    return is_foreground && !is_first && region.contains(x, y);
  }

 private:
  CUDAVISION_HOST_DEVICE void relight(Mixture& mixture, std::ptrdiff_t index,
                                      const Relighting& relighting) const {
    for (int i = 0; i < max_components; ++i) {
      if (i < mixture.count) {
        relighting.apply(mixture.components[i]);
      }
    }
    if (stillness.is_on() && stillness.votes[index] > 0) {
      float& mean = stillness.candidates[index].mean;
      mean = relighting.new_mean(mean, first_variance);
    }
  }
};

void run(const Cpu& cpu, const PlainPass& pass, const MaskWriter& mask);
void run(const Cpu& cpu, const FullPass& pass, const MaskWriter& mask);

#ifdef CUDAVISION_HAVE_CUDA
void run(const Gpu& gpu, const PlainPass& pass, const MaskWriter& mask);
void run(const Gpu& gpu, const FullPass& pass, const MaskWriter& mask);
#endif

}  // namespace cudavision::background
