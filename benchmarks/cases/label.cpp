// SPDX-License-Identifier: LGPL-2.1-or-later
// Labelling, up to the table in host memory, beside NPP's labels alone and CV-CUDA.
#include <nppi_filtering_functions.h>

#include <algorithm>
#include <random>
#include <utility>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/cvcuda.h"
#include "benchmarks/peers/npp.h"
#include "kernels/label/label.h"

namespace cudavision::bench {
namespace {

enum class Content { picture, noise, white, spiral };

struct Work {
  Content content = Content::picture;
  GstVideoFormat format = GST_VIDEO_FORMAT_GRAY8;
  int width = 3840;
  int height = 2160;
  bool diagonals = true;
  label::AreaLimits area{};
  label::LabelOutput output = label::LabelOutput::none;
  bool peer_statistics = false;  ///< Whether CV-CUDA is also timed with them, which is slower.
};

HostFrame mask_of(const Work& work, const auto& is_foreground) {
  HostFrame frame(Video{GST_VIDEO_FORMAT_GRAY8, work.width, work.height}.info());
  const Channel grey = frame.image().channels[0];
  for (int y = 0; y < work.height; ++y) {
    for (int x = 0; x < work.width; ++x) {
      *grey.at(x, y) = is_foreground(x, y) ? 255 : 0;
    }
  }
  return frame;
}

HostFrame input_for(const Bench& bench, const Work& work) {
  switch (work.content) {
    case Content::noise:
      return mask_of(work, [random = std::make_shared<std::mt19937>()](int, int) {
        return (*random)() % 2 == 0;
      });
    case Content::white:
      return mask_of(work, [](int, int) { return true; });
    case Content::spiral:
      // Rings one pixel wide, each cut below its top left corner and led on to the next.
      return mask_of(work, [&](int x, int y) {
        const int ring = std::min({x, y, work.width - 1 - x, work.height - 1 - y});
        return (ring % 2 == 0) != (x == ring && y == ring + 1);
      });
    default:
      return bench.scene.frame({work.format, work.width, work.height});
  }
}

double npp_us(const Bench& bench, const HostFrame& mask, bool diagonals) {
  const NppiSize size{mask.info.width, mask.info.height};
  const int label_stride = size.width * static_cast<int>(sizeof(Npp32u));
  int scratch_size = 0;
  check_npp(nppiLabelMarkersUFGetBufferSize_32u_C1R(size, &scratch_size));
  const DeviceBytes scratch = allocate_device(scratch_size);
  const DeviceBytes labels = allocate_device(static_cast<std::size_t>(label_stride) * size.height);
  const NppStreamContext context = npp_context(bench.gpu);
  return KernelTimer(bench.gpu, mask).median_us([&](const Image& from, const Image& /*to*/) {
    check_npp(nppiLabelMarkersUF_8u32u_C1R_Ctx(
        from.channels[0].data, static_cast<int>(from.channels[0].row_stride),
        reinterpret_cast<Npp32u*>(labels.get()), label_stride, size,
        diagonals ? nppiNormInf : nppiNormL1, scratch.get(), context));
  });
}

/// Throws unless the foreground has `regions` different labels.
void require_label_count(const HostFrame& mask, const CvCuda::Timed& timed, std::size_t regions) {
  const Channel foreground = mask.image().channels[0];
  const auto* labels = reinterpret_cast<const std::uint32_t*>(timed.output.data());
  std::vector<bool> seen(foreground.width * foreground.height + 1);
  for (int y = 0; y < foreground.height; ++y) {
    for (int x = 0; x < foreground.width; ++x, ++labels) {
      if (*foreground.at(x, y) != 0) {
        seen.at(*labels) = true;
      }
    }
  }
  if (std::cmp_not_equal(std::count(seen.begin(), seen.end(), true), regions)) {
    throw std::runtime_error("CV-CUDA finds another number of regions");
  }
}

/// It has no 8-connected form.
void add_cvcuda_peers(CvCuda& cvcuda, const HostFrame& mask, bool with_statistics,
                      std::vector<Peer>& peers) {
  const label::Parameters parameters{
      .roi = {0, 0, mask.info.width, mask.info.height}, .diagonals = false, .area = {}};
  const std::size_t regions = label::Labeller().label(Cpu{}, mask.image(), {}, parameters).size();
  const auto add = [&](const std::string& name, double max_regions) {
    const CvCuda::Timed timed = cvcuda.run("label", mask, {max_regions});
    require_label_count(mask, timed, regions);
    peers.push_back({"CV-CUDA, 4-connected, " + name, timed.us});
  };
  add("labels alone", 0);
  if (with_statistics) {
    add("with statistics", static_cast<double>(regions + 1));
  }
}

Result run_label(const Bench& bench, const Work& work) {
  const HostFrame input = input_for(bench, work);
  const Image pixels = input.image();
  const label::Parameters parameters{.roi = {0, 0, work.width, work.height},
                                     .threshold = 128 * pixels.channels[0].sample.max_value() / 255,
                                     .diagonals = work.diagonals,
                                     .area = work.area,
                                     .output = work.output};
  const HostFrame painted(input.info);
  label::Labeller on_cpu;
  const auto expected = on_cpu.label(Cpu{}, pixels, painted.image(), parameters);

  label::Labeller on_gpu;
  std::span<const label::Region> regions;
  KernelTimer timer(bench.gpu, input);
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    regions = on_gpu.label(bench.gpu, from, to, parameters);
  });
  if (!std::ranges::equal(regions, expected)) {
    throw std::runtime_error("The regions differ from the CPU's");
  }
  if (work.output != label::LabelOutput::none) {
    require_close(timer.output(), painted, 0);
  }

  // The peers join equal values, so they are given the mask ready made.
  const HostFrame mask =
      mask_of(work, [&](int x, int y) { return pixels.intensity(x, y) > parameters.threshold; });
  Result result{ours, {{"NPP LabelMarkersUF", npp_us(bench, mask, work.diagonals)}}};
  if (bench.cvcuda != nullptr) {
    add_cvcuda_peers(*bench.cvcuda, mask, work.peer_statistics, result.peers);
  }
  return result;
}

void add_cases(std::vector<Case>& cases) {
  const auto add = [&](const std::string& variant, const Work& work) {
    cases.push_back(
        {"label-" + variant, [=](const Bench& bench) { return run_label(bench, work); }});
  };
  add("picture", {.peer_statistics = true});
  add("noise", {.content = Content::noise, .peer_statistics = true});
  add("noise-4-connected", {.content = Content::noise, .diagonals = false});
  // The same work, but with a table of a few thousand rows in place of half a million.
  add("noise-4-connected-large", {.content = Content::noise, .diagonals = false, .area = {200}});
  add("white", {.content = Content::white});
  add("spiral", {.content = Content::spiral});
  add("16bit", {.format = GST_VIDEO_FORMAT_GRAY16_LE});
  add("rgb", {.format = GST_VIDEO_FORMAT_RGB});
  add("gbr", {.format = GST_VIDEO_FORMAT_GBR});
  add("argb64", {.format = GST_VIDEO_FORMAT_ARGB64});
  add("1080p", {.width = 1920, .height = 1080});
  add("odd", {.width = 2731, .height = 1537});
  add("8k", {.width = 7680, .height = 4320});
  add("colors-nv12", {.format = GST_VIDEO_FORMAT_NV12, .output = label::LabelOutput::colors});
  add("colors-rgba", {.format = GST_VIDEO_FORMAT_RGBA, .output = label::LabelOutput::colors});
  add("labels-rgba", {.format = GST_VIDEO_FORMAT_RGBA, .output = label::LabelOutput::labels});
  add_element_cases(cases, {.name = "label"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
