// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <cufft.h>

#include <array>
#include <stdexcept>
#include <string>

#include "kernels/core/executor.h"
#include "kernels/core/geometry.h"

namespace cudavision::bench {

inline void check_cufft(cufftResult result) {
  if (result != CUFFT_SUCCESS) {
    throw std::runtime_error("cuFFT failed with status " + std::to_string(result));
  }
}

/// Transforms between `count` real tiles and their spectra, each packed one after the other.
class FourierTransforms {
 public:
  FourierTransforms(const Gpu& gpu, Size tile, int count) {
    std::array sides{tile.height, tile.width};
    for (const auto& [plan, type] : {std::pair{&forward_, CUFFT_R2C}, {&inverse_, CUFFT_C2R}}) {
      check_cufft(cufftPlanMany(plan, 2, sides.data(), nullptr, 1, 0, nullptr, 1, 0, type, count));
      check_cufft(cufftSetStream(*plan, gpu.stream));
    }
  }
  ~FourierTransforms() {
    cufftDestroy(forward_);
    cufftDestroy(inverse_);
  }
  FourierTransforms(const FourierTransforms&) = delete;
  FourierTransforms& operator=(const FourierTransforms&) = delete;

  void forward(void* tiles, void* spectra) const {
    check_cufft(
        cufftExecR2C(forward_, static_cast<float*>(tiles), static_cast<cufftComplex*>(spectra)));
  }

  /// Not divided by the tile's area.
  void inverse(void* spectra, void* tiles) const {
    check_cufft(
        cufftExecC2R(inverse_, static_cast<cufftComplex*>(spectra), static_cast<float*>(tiles)));
  }

 private:
  cufftHandle forward_ = 0;
  cufftHandle inverse_ = 0;
};

}  // namespace cudavision::bench
