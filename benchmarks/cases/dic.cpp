// SPDX-License-Identifier: LGPL-2.1-or-later
// Digital image correlation, up to the measurements in host memory, beside cuFFT's correlations
// alone.
#include <cufft.h>
#include <npps_arithmetic_and_logical_operations.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <numeric>
#include <random>

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/feeder.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/npp.h"
#include "kernels/core/parallel.h"
#include "kernels/dic/dic.h"

namespace cudavision::bench {
namespace {

using namespace displacement;

struct Work {
  Refinement refinement = Refinement::icgn;
  Interpolation interpolation = Interpolation::cubic;
  Reference reference = Reference::first;
  int subset = 31;
  GstVideoFormat format = GST_VIDEO_FORMAT_GRAY8;
  int width = 3840;
  int height = 2160;
  Grid grid = {.step = 26, .x = 286, .y = 52, .columns = 125, .rows = 80};
};

constexpr int search_radius = 16;
/// The frames after the reference take turns, so that no point starts from its answer.
constexpr std::array<Position, 2> shifts{{{2.3, -1.4}, {-0.6, 0.8}}};

/// Lanczos weights for six taps.
std::array<double, 6> weights_at(double fraction) {
  const auto sinc = [](double x) {
    return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
  };
  std::array<double, 6> weights{};
  double total = 0;
  for (int n = 0; n < 6; ++n) {
    total += weights[n] = sinc(n - 2 - fraction) * sinc((n - 2 - fraction) / 3);
  }
  std::ranges::for_each(weights, [&](double& weight) { weight /= total; });
  return weights;
}

/// The frame with its first channel moved by `shift`.
HostFrame shifted(HostFrame frame, Position shift) {
  HostFrame moved = frame;
  for (const auto& [amount, along_x] : {std::pair{shift.x, true}, {shift.y, false}}) {
    const Channel from = frame.image().channels[0];
    const Channel to = moved.image().channels[0];
    const auto whole = static_cast<int>(std::floor(-amount));
    const std::array<double, 6> weights = weights_at(-amount - whole);
    parallel_for(to.height, 16, [&, along_x = along_x](int top, int bottom) {
      for (int y = top; y < bottom; ++y) {
        for (int x = 0; x < to.width; ++x) {
          double sum = 0.5;
          for (int n = 0; n < 6; ++n) {
            const int tap = whole + n - 2;
            sum +=
                weights[n] * from.sample.load(along_x ? from.at(replicate(x + tap, to.width), y)
                                                      : from.at(x, replicate(y + tap, to.height)));
          }
          to.sample.store(to.at(x, y),
                          static_cast<unsigned>(std::clamp<double>(sum, 0, to.sample.max_value())));
        }
      }
    });
    frame = moved;
  }
  return moved;
}

/// The photographs or, since the generated scene is too smooth to follow, speckle.
HostFrame textured_frame(const Bench& bench, GstVideoFormat format, int width, int height) {
  HostFrame frame = bench.scene.frame(format, width, height);
  if (bench.scene.has_photos()) {
    return frame;
  }
  constexpr int dot = 3;
  const Channel grey = frame.image().channels[0];
  for (int y = 0; y < height; ++y) {
    std::mt19937 random(y / dot);
    for (unsigned x = 0, value = 0; x < static_cast<unsigned>(width); ++x) {
      value = x % dot == 0 ? random() % grey.sample.max_value() : value;
      grey.sample.store(grey.at(static_cast<int>(x), y), value);
    }
  }
  return shifted(frame, {0.5, 0.5});
}

DeviceBytes on_device(const void* bytes, std::size_t size) {
  DeviceBytes copy = allocate_device(size);
  check(cudaMemcpy(copy.get(), bytes, size, cudaMemcpyHostToDevice), "upload");
  check(cudaDeviceSynchronize(), "upload");
  return copy;
}

void check_cufft(cufftResult result) {
  if (result != CUFFT_SUCCESS) {
    throw std::runtime_error("cuFFT failed with status " + std::to_string(result));
  }
}

class FourierPlan {
 public:
  FourierPlan(const Gpu& gpu, int side, int count, cufftType type) {
    std::array sides{side, side};
    check_cufft(
        cufftPlanMany(&handle_, 2, sides.data(), nullptr, 1, 0, nullptr, 1, 0, type, count));
    check_cufft(cufftSetStream(handle_, gpu.stream));
  }
  ~FourierPlan() { cufftDestroy(handle_); }
  FourierPlan(const FourierPlan&) = delete;
  FourierPlan& operator=(const FourierPlan&) = delete;

  [[nodiscard]] cufftHandle get() const { return handle_; }

 private:
  cufftHandle handle_ = 0;
};

/// A forward transform, a product and an inverse transform for each point. The windows are cut out
/// and the subsets transformed in advance, and nothing is normalised or searched.
double cufft_us(const Bench& bench, HostFrame& frame, const Layout& layout) {
  constexpr int side = 64;
  const auto count = static_cast<int>(layout.count());
  const std::size_t area = side * side;
  const std::size_t frequencies = layout.count() * side * (side / 2 + 1);
  const Image image = frame.image();
  std::vector<float> windows(count * area);
  std::vector<float> subsets(count * area);
  parallel_for(count, 64, [&](int begin, int end) {
    for (int n = begin; n < end; ++n) {
      const Position centre = layout.position(n);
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

  const DeviceBytes inputs = on_device(windows.data(), windows.size() * sizeof(float));
  const DeviceBytes outputs = on_device(subsets.data(), subsets.size() * sizeof(float));
  const DeviceBytes subset_spectra = allocate_device(frequencies * sizeof(cufftComplex));
  const DeviceBytes spectra = allocate_device(frequencies * sizeof(cufftComplex));
  const FourierPlan forward(bench.gpu, side, count, CUFFT_R2C);
  const FourierPlan inverse(bench.gpu, side, count, CUFFT_C2R);
  const auto transform = [&](const DeviceBytes& from, const DeviceBytes& to) {
    check_cufft(cufftExecR2C(forward.get(), reinterpret_cast<float*>(from.get()),
                             reinterpret_cast<cufftComplex*>(to.get())));
  };
  transform(outputs, subset_spectra);
  const NppStreamContext context = npp_context(bench.gpu);
  const double time = KernelTimer(bench.gpu, frame).median_us([&](const Image&, const Image&) {
    transform(inputs, spectra);
    check_npp(nppsMul_32fc_I_Ctx(reinterpret_cast<Npp32fc*>(subset_spectra.get()),
                                 reinterpret_cast<Npp32fc*>(spectra.get()), frequencies, context));
    check_cufft(cufftExecC2R(inverse.get(), reinterpret_cast<cufftComplex*>(spectra.get()),
                             reinterpret_cast<float*>(outputs.get())));
  });

  // The last subset on itself gives the sum of its squares.
  float centre = 0;
  check(cudaMemcpy(&centre, outputs.get() + (count * area - area / 2 + side / 2) * sizeof centre,
                   sizeof centre, cudaMemcpyDeviceToHost),
        "download");
  const double squares =
      std::inner_product(subsets.end() - area, subsets.end(), subsets.end() - area, 0.0);
  if (std::abs(centre / static_cast<double>(area) - squares) > 1 + 0.001 * squares) {
    throw std::runtime_error("cuFFT's correlation is wrong");
  }
  return time;
}

/// Throws unless most points were found near `shift`, and nearly all as the CPU found them. Where a
/// photograph is almost flat, rounding can decide whether a point is found.
void require_as_on_cpu(std::span<const Measurement> ours, std::span<const Measurement> expected,
                       Position shift) {
  std::size_t right = 0;
  std::size_t different = 0;
  for (std::size_t n = 0; n < ours.size(); ++n) {
    const auto within = [&](double u, double v, double distance) {
      return std::abs(ours[n].u - u) <= distance && std::abs(ours[n].v - v) <= distance;
    };
    right += within(shift.x, shift.y, 0.25) ? 1 : 0;
    different +=
        (expected[n].found() ? within(expected[n].u, expected[n].v, 0.001) : !ours[n].found()) ? 0
                                                                                               : 1;
  }
  if (right < ours.size() / 2 || different > ours.size() / 1000) {
    throw std::runtime_error("Of " + std::to_string(ours.size()) + " points, " +
                             std::to_string(right) + " are right and " + std::to_string(different) +
                             " differ from the CPU's");
  }
}

Result run_grid(const Bench& bench, const Work& work) {
  const Layout layout{work.grid, {}, work.subset, work.reference};
  const Method method{search_radius, work.refinement, 0.8F, 5, work.interpolation};
  HostFrame first = textured_frame(bench, work.format, work.width, work.height);
  std::array later{shifted(first, shifts[0]), shifted(first, shifts[1])};

  DicSolver on_cpu;
  DicSolver on_gpu;
  const auto measure_on_both = [&](HostFrame& frame, Position shift) {
    const DeviceBytes copy = on_device(frame.bytes.data(), frame.bytes.size());
    require_as_on_cpu(on_gpu.measure(bench.gpu, view_of(frame.info, copy.get()), layout, method),
                      on_cpu.measure(Cpu{}, frame.image(), layout, method), shift);
  };
  measure_on_both(first, {});
  measure_on_both(later[0], shifts[0]);

  // The timer rotates copies of one frame, so that holds both pictures, one above the other.
  GstVideoInfo tall;
  gst_video_info_set_format(&tall, work.format, work.width, 2 * work.height);
  HostFrame both(tall);
  std::ranges::copy(later[1].bytes, std::ranges::copy(later[0].bytes, both.bytes.begin()).out);
  std::size_t turn = 0;
  const double ours = KernelTimer(bench.gpu, both).median_us([&](const Image& from, const Image&) {
    std::uint8_t* picture = from.channels[0].data + ++turn % 2 * first.info.size;
    on_gpu.measure(bench.gpu, view_of(first.info, picture), layout, method);
  });
  return {ours, "batched 64x64 cuFFT correlation alone", cufft_us(bench, first, layout)};
}

/// An analyser's push returns with its results, so the time a frame is the latency.
Result run_latency(const Bench& bench, Source source) {
  constexpr int columns = 10;
  constexpr int u_column = 3;
  const HostFrame first = textured_frame(bench, GST_VIDEO_FORMAT_NV12, 1920, 1080);
  Feeder feeder(bench.context,
                "cudanormxcorr backend=cuda points=\"250,150; 1700,250; 300,900; 1600,850\"", first,
                source, Sink::drops);
  feeder.table();
  feeder.set_picture(shifted(first, shifts[0]));
  const double ours = feeder.median_us();
  const Ref<GBytes> table = feeder.table();
  const auto* cells = static_cast<const double*>(g_bytes_get_data(table.get(), nullptr));
  for (int n = 0; n < 4; ++n) {
    if (!(std::abs(cells[n * columns + u_column] - shifts[0].x) < 0.25)) {
      throw std::runtime_error("Point " + std::to_string(n + 1) + " was not found where it is");
    }
  }

  const bool resident = source == Source::cuda_pool;
  const std::size_t size = resident ? 4 * sizeof(Measurement) : first.info.size;
  const PinnedBytes host = allocate_pinned(size);
  const DeviceBytes device = allocate_device(size);
  const double transfer = median_wall_us(100, [&](int frames) {
    for (int n = 0; n < frames; ++n) {
      check(cudaMemcpyAsync(resident ? host.get() : device.get(),
                            resident ? device.get() : host.get(), size, cudaMemcpyDefault,
                            bench.gpu.stream),
            "transfer");
      check(cudaStreamSynchronize(bench.gpu.stream), "transfer");
    }
  });
  return {ours, resident ? "one download of four rows" : "one pinned upload", transfer};
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& variant, const Work& work) {
    cases.push_back({"grid-" + variant, [=](const Bench& bench) { return run_grid(bench, work); }});
  };
  add("peak", {.refinement = Refinement::peak});
  add("icgn", {});
  add("icgn-quintic", {.interpolation = Interpolation::quintic});
  add("icgn-previous", {.reference = Reference::previous});
  add("icgn-16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE});
  add("icgn-subset-21", {.subset = 21});
  add("icgn-subset-41", {.subset = 41});
  add("icgn-1080p",
      {.width = 1920, .height = 1080, .grid = Grid::inside({0, 0, 1920, 1080}, 16, 31)});
  for (const auto& [name, source] :
       {std::pair{"resident", Source::cuda_pool}, {"system", Source::system_pool}}) {
    cases.push_back({std::string("latency-4-points-") + name,
                     [source = source](const Bench& bench) { return run_latency(bench, source); }});
  }
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
