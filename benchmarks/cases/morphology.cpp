// SPDX-License-Identifier: LGPL-2.1-or-later
// The morphology kernels beside NPP's.
#include <nppi_morphological_operations.h>

#include <algorithm>
#include <array>
#include <random>

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/npp.h"
#include "kernels/morphology/morphology.h"

namespace cudavision::bench {
namespace {

using morphology::Operation;
using morphology::Parameters;
using morphology::Shape;

/// NPP's fastest way for a shape. Its replicated border gives the same results as an ignored one,
/// since these shapes are convex and symmetric.
class NppMorphology {
 public:
  NppMorphology(const Gpu& gpu, const Parameters& parameters, const GstVideoInfo& info)
      : context_(npp_context(gpu)),
        parameters_(parameters),
        plane_bytes_(std::size_t{1} * info.stride[0] * info.height),
        frame_bytes_(info.size),
        between_{allocate_device(plane_bytes_), allocate_device(plane_bytes_)} {
    const int size = parameters.width;
    const morphology::Stencil stencil = stencil_of(parameters.shape, size, size);
    std::vector<Npp8u> cells(size * size);
    for (int cell = 0; cell < size * size; ++cell) {
      cells[cell] = stencil.has(cell % size - size / 2, cell / size - size / 2) ? 1 : 0;
    }
    mask_ = allocate_device(cells.size());
    check(cudaMemcpy(mask_.get(), cells.data(), cells.size(), cudaMemcpyDefault), "upload a mask");
  }

  [[nodiscard]] std::string name() const {
    const std::string call =
        parameters_.operation == Operation::dilate ? "NPP Dilate" : "NPP Erode and Dilate";
    if (parameters_.shape != Shape::rect) {
      return call + "Border";
    }
    return call + (parameters_.width == 3 ? "3x3Border" : "Border, rows then columns");
  }

  void run(const Image& input, const Image& output) const {
    const Channel& from = input.channels[0];
    std::uint8_t* to = output.channels[0].data;
    if (parameters_.operation == Operation::dilate) {
      step(false, input, from.data, to);
    } else {
      const bool opening = parameters_.operation == Operation::open;
      step(opening, input, from.data, between_[0].get());
      step(!opening, input, between_[0].get(), to);
    }
    if (frame_bytes_ > plane_bytes_) {
      check(
          cudaMemcpyAsync(to + plane_bytes_, from.data + plane_bytes_, frame_bytes_ - plane_bytes_,
                          cudaMemcpyDeviceToDevice, context_.hStream),
          "copy the chroma");
    }
  }

 private:
  void step(bool erode, const Image& like, const std::uint8_t* from, std::uint8_t* to) const {
    const int size = parameters_.width;
    if (parameters_.shape != Shape::rect) {
      masked(erode, like, from, to, {size, size});
    } else if (size > 3) {
      masked(erode, like, from, between_[1].get(), {size, 1});
      masked(erode, like, between_[1].get(), to, {1, size});
    } else {
      const auto call = [&](auto* function) { call_npp(function, like, from, to); };
      like.is_rgb()                        ? call(nppiDilate3x3Border_8u_C3R_Ctx)
      : like.channels[0].sample.bytes == 1 ? call(nppiDilate3x3Border_8u_C1R_Ctx)
                                           : call(nppiDilate3x3Border_16u_C1R_Ctx);
    }
  }

  void masked(bool erode, const Image& like, const std::uint8_t* from, std::uint8_t* to,
              NppiSize size) const {
    const auto call = [&](auto* erosion, auto* dilation) {
      call_npp(erode ? erosion : dilation, like, from, to, mask_.get(), size,
               NppiPoint{size.width / 2, size.height / 2});
    };
    if (like.is_rgb()) {
      call(nppiErodeBorder_8u_C3R_Ctx, nppiDilateBorder_8u_C3R_Ctx);
    } else if (like.channels[0].sample.bytes == 1) {
      call(nppiErodeBorder_8u_C1R_Ctx, nppiDilateBorder_8u_C1R_Ctx);
    } else {
      call(nppiErodeBorder_16u_C1R_Ctx, nppiDilateBorder_16u_C1R_Ctx);
    }
  }

  template <class Sample, class... Rest>
  void call_npp(NppStatus (*function)(const Sample*, Rest...), const Image& like,
                const std::uint8_t* from, std::uint8_t* to, const auto&... mask) const {
    const NppiSize size{like.width(), like.height()};
    const auto stride = static_cast<int>(like.channels[0].row_stride);
    check_npp(function(reinterpret_cast<const Sample*>(from), stride, size, {0, 0},
                       reinterpret_cast<Sample*>(to), stride, size, mask..., NPP_BORDER_REPLICATE,
                       context_));
  }

  NppStreamContext context_;
  Parameters parameters_;
  std::size_t plane_bytes_;
  std::size_t frame_bytes_;
  std::array<DeviceBytes, 2> between_;
  DeviceBytes mask_;
};

enum class Peer {
  npp,
  copy,  ///< Where NPP lacks the format or the operation, or would treat the border differently.
};

Result run_morphology(const Bench& bench, const Video& video, const Parameters& parameters,
                      Peer peer) {
  HostFrame input = video.frame(bench);
  HostFrame expected(input.info);
  // All frames are alike, so time as an axis changes nothing.
  Parameters still = parameters;
  still.frames = 1;
  morphology::Filter().process(Cpu{}, input.image(), expected.image(), still);

  KernelTimer timer(bench.gpu, input);
  morphology::Filter filter;
  int held_back = parameters.delay();
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    filter.process(bench.gpu, from, held_back-- > 0 ? Image{} : to, parameters);
  });
  require_close(timer.output(), expected, 0);
  if (peer == Peer::copy) {
    return {ours, "device copy", timer.copy_us(input.info.size)};
  }
  const NppMorphology npp(bench.gpu, parameters, input.info);
  const double npp_us =
      timer.median_us([&](const Image& from, const Image& to) { npp.run(from, to); });
  require_close(timer.output(), expected, 0);
  return {ours, npp.name(), npp_us};
}

/// Half of its cells are set, at random.
Parameters free_mask(int size) {
  std::mt19937 random;
  const morphology::Stencil stencil({-size / 2, -size / 2, size, size},
                                    [&](int, int) { return random() % 2 == 0; });
  return {.mask = std::make_shared<morphology::StructuringElement>(1, stencil)};
}

void add_cases_beside_a_copy(std::vector<Case>& cases) {
  const auto add = [&](const std::string& name, const Video& video, const Parameters& parameters) {
    cases.push_back({name, [=](const Bench& bench) {
                       return run_morphology(bench, video, parameters, Peer::copy);
                     }});
  };
  const Parameters disc{.shape = Shape::disc, .width = 15, .height = 15};
  const std::pair<std::string, Video> variants[] = {
      {"yuy2", {.format = GST_VIDEO_FORMAT_YUY2}},
      {"rgba", {.format = GST_VIDEO_FORMAT_RGBA}},
      {"p010", {.format = GST_VIDEO_FORMAT_P010_10LE}},
      {"big-endian", {.format = GST_VIDEO_FORMAT_GRAY16_BE}},
      {"1366-nv12", {GST_VIDEO_FORMAT_NV12, 1366, 768}},
      {"odd-rgb", {GST_VIDEO_FORMAT_RGB, 2731, 1537}}};
  for (const auto& [name, video] : variants) {
    add("dilate-" + name + "-3", video, {});
    add("dilate-" + name + "-disc-15", video, disc);
  }
  add("dilate-cross-15", {}, {.shape = Shape::cross, .width = 15, .height = 15});
  add("dilate-disc-16", {}, {.shape = Shape::disc, .width = 16, .height = 16});
  add("dilate-free-7", {}, free_mask(7));
  add("dilate-free-15", {}, free_mask(15));
  const Video rgba{.format = GST_VIDEO_FORMAT_RGBA};
  add("dilate-frames-3", {}, {.frames = 3});
  add("dilate-rgba-frames-3", rgba, {.frames = 3});
  add("gradient-3", {}, {.operation = Operation::gradient});
  add("gradient-rgba-3", rgba, {.operation = Operation::gradient});
  add("open-rgba-rect-9", rgba, {.operation = Operation::open, .width = 9, .height = 9});
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& prefix, const Video& video, Shape shape, int size,
                       Operation operation = Operation::dilate) {
    const std::string shape_name = shape == Shape::disc ? "disc-" : size > 3 ? "rect-" : "";
    const Parameters parameters{
        .operation = operation, .shape = shape, .width = size, .height = size};
    cases.push_back({prefix + "-" + shape_name + std::to_string(size), [=](const Bench& bench) {
                       return run_morphology(bench, video, parameters, Peer::npp);
                     }});
  };
  for (const int size : {3, 5, 8, 15, 31, 63, 255}) {
    add("dilate", {}, Shape::rect, size);
  }
  for (const int size : {7, 15, 21, 31, 63}) {
    add("dilate", {}, Shape::disc, size);
  }
  const std::pair<std::string, Video> variants[] = {
      {"16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE}},
      {"rgb", {.format = GST_VIDEO_FORMAT_RGB}},
      {"1080p", {.width = 1920, .height = 1080}},
      {"odd", {.width = 2731, .height = 1537}},
      {"8k", {.width = 7680, .height = 4320}}};
  for (const auto& [name, video] : variants) {
    add("dilate-" + name, video, Shape::rect, 3);
    add("dilate-" + name, video, Shape::rect, 31);
    add("dilate-" + name, video, Shape::disc, 15);
  }
  const Video nv12{.format = GST_VIDEO_FORMAT_NV12};
  add("open", {}, Shape::rect, 5, Operation::open);
  add("open-nv12", nv12, Shape::rect, 5, Operation::open);
  add("close", {}, Shape::disc, 15, Operation::close);
  add("close-nv12", nv12, Shape::disc, 15, Operation::close);
  add_cases_beside_a_copy(cases);
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
