// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/peers/match.h"

#include <nppi_statistics_functions.h>

#include <algorithm>
#include <numeric>

#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/cufft_plan.h"
#include "benchmarks/peers/match_kernels.h"
#include "benchmarks/peers/npp.h"

namespace cudavision::bench {
namespace {

std::vector<float> samples_of(const HostFrame& grey, const Rect& window, bool zero_mean) {
  const Image image = grey.image();
  std::vector<float> samples(window.width * window.height);
  for (int n = 0; n < std::ssize(samples); ++n) {
    samples[n] = image.intensity(window.x + n % window.width, window.y + n / window.width);
  }
  if (zero_mean) {
    const double mean = std::reduce(samples.begin(), samples.end(), 0.0) / samples.size();
    std::ranges::for_each(samples, [&](float& sample) { sample -= static_cast<float>(mean); });
  }
  return samples;
}

double dot(const std::vector<float>& one, const std::vector<float>& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

class ScoreMap {
 public:
  ScoreMap(const HostFrame& grey, const Rect& patch)
      : patch_(patch),
        size_{grey.info.width - patch.width + 1, grey.info.height - patch.height + 1},
        bytes_(allocate_device(sizeof(float) * size_.width * size_.height)) {}

  [[nodiscard]] float* data() const { return reinterpret_cast<float*>(bytes_.get()); }
  [[nodiscard]] int row_bytes() const { return size_.width * static_cast<int>(sizeof(float)); }

  /// Throws unless the scores along the diagonal are `score_of(window)`.
  void require(const Gpu& gpu, double tolerance, const auto& score_of) const {
    constexpr int steps = 16;
    for (int n = 0; n <= steps; ++n) {
      const Rect window{(size_.width - 1) * n / steps, (size_.height - 1) * n / steps, patch_.width,
                        patch_.height};
      const float score = download<float>(gpu, data() + window.y * size_.width + window.x, 1)[0];
      if (!(std::abs(score - score_of(window)) <= tolerance)) {
        throw std::runtime_error("The peer scores " + std::to_string(score) + " for " +
                                 std::to_string(score_of(window)));
      }
    }
  }

 private:
  Rect patch_;
  Size size_;
  DeviceBytes bytes_;
};

/// The template at the top left of a tile, scaled so that an inverse transform gives the
/// correlation with its unit vector.
DeviceBytes spectrum_of(const Gpu& gpu, const std::vector<float>& pattern,
                        const OverlappingTiles& tiling) {
  std::vector<float> padded(tiling.tile.width * tiling.tile.height);
  const double norm = std::max(std::sqrt(dot(pattern, pattern)), 1e-9);
  for (int n = 0; n < std::ssize(pattern); ++n) {
    padded[n / tiling.side * tiling.tile.width + n % tiling.side] =
        static_cast<float>(pattern[n] / norm / padded.size());
  }
  const DeviceBytes tile = upload(std::as_bytes(std::span(padded)));
  DeviceBytes spectrum = allocate_device(tiling.frequencies() * sizeof(cufftComplex));
  const FourierTransforms transforms(gpu, tiling.tile, 1);
  transforms.forward(tile.get(), spectrum.get());
  check(cudaStreamSynchronize(gpu.stream), "transform the template");
  return spectrum;
}

double fourier_us(const Gpu& gpu, KernelTimer& timer, const std::vector<float>& pattern,
                  const OverlappingTiles& tiling, float* scores) {
  const DeviceBytes template_spectrum = spectrum_of(gpu, pattern, tiling);
  const std::size_t count = tiling.count();
  const DeviceBytes spectra = allocate_device(count * tiling.frequencies() * sizeof(cufftComplex));
  const DeviceBytes bytes =
      allocate_device(count * tiling.tile.width * tiling.tile.height * sizeof(float));
  auto* const tiles = reinterpret_cast<float*>(bytes.get());
  const FourierTransforms transforms(gpu, tiling.tile, tiling.count());
  return timer.median_us([&](const Image& from, const Image& /*to*/) {
    cut_tiles(gpu, from.channels[0], tiling, tiles);
    transforms.forward(tiles, spectra.get());
    multiply_spectra(gpu, tiling, template_spectrum.get(), spectra.get());
    transforms.inverse(spectra.get(), tiles);
    normalize_correlations(gpu, from.channels[0], tiling, tiles, scores);
  });
}

}  // namespace

Peer npp_zncc(const Gpu& gpu, const HostFrame& grey, const Rect& patch) {
  const NppiSize frame{grey.info.width, grey.info.height};
  const NppiSize size{patch.width, patch.height};
  const NppStreamContext context = npp_context(gpu);
  std::size_t plain_size = 0;
  std::size_t advanced_size = 0;
  check_npp(nppiValidNormLevelGetBufferHostSize_8u32f_C1R_Ctx(frame, &plain_size, context));
  check_npp(nppiCrossCorrValid_NormLevel_GetAdvancedScratchBufferSize(frame, size, sizeof(Npp32f),
                                                                      1, &advanced_size));
  const DeviceBytes plain_scratch = allocate_device(plain_size);
  const DeviceBytes advanced_scratch = allocate_device(advanced_size);
  const ScoreMap map(grey, patch);

  KernelTimer timer(gpu, grey);
  const auto time = [&](const auto& correlate, auto*... scratch) {
    return timer.median_us([&](const Image& from, const Image& /*to*/) {
      const Channel& source = from.channels[0];
      const auto stride = static_cast<int>(source.row_stride);
      check_npp(correlate(source.data, stride, frame, source.at(patch.x, patch.y), stride, size,
                          map.data(), map.row_bytes(), scratch..., context));
    });
  };
  return {"NPP CrossCorrValid_NormLevel",
          std::min(time(nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx, plain_scratch.get()),
                   time(nppiCrossCorrValid_NormLevelAdvanced_8u32f_C1R_Ctx, plain_scratch.get(),
                        advanced_scratch.get()))};
}

Peer cufft_zncc(const Gpu& gpu, const HostFrame& grey, const Rect& patch) {
  const std::vector<float> pattern = samples_of(grey, patch, true);
  const Size picture = grey.image().size();
  const ScoreMap map(grey, patch);
  KernelTimer timer(gpu, grey);
  double fastest = INFINITY;
  for (const Size tile : {picture, {128, 128}, {256, 256}, {512, 512}}) {
    fastest = std::min(fastest,
                       fourier_us(gpu, timer, pattern, {picture, tile, patch.width}, map.data()));
    map.require(gpu, 0.01, [&](const Rect& at) {
      const std::vector<float> window = samples_of(grey, at, true);
      const double norms = std::sqrt(dot(window, window) * dot(pattern, pattern));
      return norms > 0 ? dot(window, pattern) / norms : 0;
    });
  }
  return {"cuFFT correlation, normalised", fastest};
}

Peer direct_sad(const Gpu& gpu, const HostFrame& grey, const Rect& patch, bool zero_mean) {
  const std::vector<float> pattern = samples_of(grey, patch, zero_mean);
  const DeviceBytes on_device = upload(std::as_bytes(std::span(pattern)));
  const ScoreMap map(grey, patch);
  const double time = KernelTimer(gpu, grey).median_us([&](const Image& from, const Image& /*to*/) {
    sad_directly(gpu, from.channels[0], reinterpret_cast<const float*>(on_device.get()),
                 patch.width, zero_mean, map.data());
  });
  map.require(gpu, 0.01 * pattern.size(), [&](const Rect& at) {
    return std::transform_reduce(pattern.begin(), pattern.end(),
                                 samples_of(grey, at, zero_mean).begin(), 0.0, std::plus(),
                                 [](float one, float other) { return std::abs(one - other); });
  });
  return {"direct, scores only", time};
}

}  // namespace cudavision::bench
