// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/peers/subset_correlation.h"

#include <npps_arithmetic_and_logical_operations.h>

#include <numeric>

#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/cufft_plan.h"
#include "benchmarks/peers/npp.h"
#include "kernels/core/parallel.h"

namespace cudavision::bench {

Peer cufft_subset_correlation(const Gpu& gpu, const HostFrame& frame, const dic::Layout& layout) {
  constexpr int side = 64;
  const auto count = static_cast<int>(layout.count());
  const std::size_t area = side * side;
  const std::size_t frequencies = layout.count() * side * (side / 2 + 1);
  const Image image = frame.image();
  std::vector<float> windows(count * area);
  std::vector<float> subsets(count * area);
  parallel_for(count, 64, [&](int begin, int end) {
    for (int n = begin; n < end; ++n) {
      const auto centre = layout.position(n);
      for (int at = 0; at < side * side; ++at) {
        const int x = at % side - side / 2;
        const int y = at / side - side / 2;
        const auto value = static_cast<float>(
            image.intensity(replicate(static_cast<int>(centre.x) + x, image.width()),
                            replicate(static_cast<int>(centre.y) + y, image.height())));
        windows[n * area + at] = value;
        if (std::max(std::abs(x), std::abs(y)) <= layout.subset / 2) {
          // Turned half round, so that the product of the transforms correlates.
          subsets[n * area + (side - y) % side * side + (side - x) % side] = value;
        }
      }
    }
  });

  const DeviceBytes inputs = upload(std::as_bytes(std::span(windows)));
  const DeviceBytes outputs = upload(std::as_bytes(std::span(subsets)));
  const DeviceBytes subset_spectra = allocate_device(frequencies * sizeof(cufftComplex));
  const DeviceBytes spectra = allocate_device(frequencies * sizeof(cufftComplex));
  const FourierTransforms transforms(gpu, {side, side}, count);
  transforms.forward(outputs.get(), subset_spectra.get());
  const NppStreamContext context = npp_context(gpu);
  const double time = KernelTimer(gpu, frame).median_us([&](const Image&, const Image&) {
    transforms.forward(inputs.get(), spectra.get());
    check_npp(nppsMul_32fc_I_Ctx(reinterpret_cast<Npp32fc*>(subset_spectra.get()),
                                 reinterpret_cast<Npp32fc*>(spectra.get()), frequencies, context));
    transforms.inverse(spectra.get(), outputs.get());
  });

  // The last subset on itself gives the sum of its squares.
  const float centre = download<float>(
      gpu, outputs.get() + (count * area - area / 2 + side / 2) * sizeof(float), 1)[0];
  const double squares =
      std::inner_product(subsets.end() - area, subsets.end(), subsets.end() - area, 0.0);
  if (std::abs(centre / static_cast<double>(area) - squares) > 1 + 0.001 * squares) {
    throw std::runtime_error("cuFFT's correlation is wrong");
  }
  return {"batched 64x64 cuFFT correlation alone", time};
}

}  // namespace cudavision::bench
