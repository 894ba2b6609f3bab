// SPDX-License-Identifier: LGPL-2.1-or-later
// Labelling, up to the table in host memory, beside NPP's labels alone and CV-CUDA; and with
// measuring or splitting.
#include <nppi_filtering_functions.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "benchmarks/peers/cvcuda.h"
#include "benchmarks/peers/npp.h"
#include "benchmarks/peers/watershed.h"
#include "kernels/label/analysis.h"

namespace cudavision::bench {
namespace {

enum class Content { picture, noise, white, spiral, discs };

struct Work {
  Content content = Content::picture;
  GstVideoFormat format = GST_VIDEO_FORMAT_GRAY8;
  int width = 3840;
  int height = 2160;
  bool diagonals = true;
  label::AreaLimits area{};
  label::LabelOutput output = label::LabelOutput::none;
  bool peer_statistics = false;  ///< Whether CV-CUDA is also timed with them, which is slower.
  bool measures = false;
  bool splits = false;
};

constexpr int disc_count = 2000;

/// They fill a 4K frame, in staggered rows. Each overlaps its six neighbours a little.
bool is_in_a_disc(int x, int y) {
  constexpr int columns = 57;
  constexpr double pitch = 65.3;
  constexpr double row_pitch = 56.6;
  constexpr double radius = 33.6;
  constexpr double margin = 40;
  const auto row_above = static_cast<int>(std::floor((y - margin) / row_pitch));
  for (int row = std::max(row_above, 0); row <= row_above + 1; ++row) {
    const double along = x - margin - row % 2 * pitch / 2;
    const int column = std::clamp<int>(std::lround(along / pitch), 0, columns - 1);
    if (row * columns + column < disc_count &&
        std::hypot(along - column * pitch, y - margin - row * row_pitch) < radius) {
      return true;
    }
  }
  return false;
}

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
    case Content::discs:
      return mask_of(work, is_in_a_disc);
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
  const std::size_t regions =
      label::Labeller().label(Cpu{}, mask.image(), {}, parameters).regions.size();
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

void require_same(const label::Findings& actual, const label::Findings& expected, bool measures) {
  if (!std::ranges::equal(actual.regions, expected.regions)) {
    throw std::runtime_error("The regions differ from the CPU's");
  }
  for (std::size_t n = 0; measures && n < expected.regions.size(); ++n) {
    if (actual.shape(n) != expected.shape(n) || actual.intensity(n) != expected.intensity(n)) {
      throw std::runtime_error("The measurements differ from the CPU's");
    }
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
  const auto options_for = [&](const Image& picture) {
    return label::Options{.split_depth = work.splits ? std::optional(1.0F) : std::nullopt,
                          .measures_shape = work.measures,
                          .intensities = work.measures ? &picture : nullptr};
  };
  label::Labeller on_cpu;
  const auto expected =
      on_cpu.label(Cpu{}, pixels, painted.image(), parameters, options_for(pixels));
  if (work.content == Content::discs && expected.regions.size() != disc_count) {
    throw std::runtime_error("The discs are not parted");
  }

  label::Labeller on_gpu;
  label::Findings found;
  KernelTimer timer(bench.gpu, input);
  const double ours = timer.median_us([&](const Image& from, const Image& to) {
    found = on_gpu.label(bench.gpu, from, to, parameters, options_for(from));
  });
  require_same(found, expected, work.measures);
  if (work.output != label::LabelOutput::none) {
    require_close(timer.output(), painted, 0);
  }

  if (work.splits) {
    return {ours, {npp_watershed(bench.gpu, input)}};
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
  const auto add_named = [&](const std::string& name, const Work& work) {
    cases.push_back({name, [=](const Bench& bench) { return run_label(bench, work); }});
  };
  const auto add = [&](const std::string& variant, const Work& work) {
    add_named("label-" + variant, work);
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
  add_named("measure-shape", {.measures = true});
  add_named("measure-shape-white", {.content = Content::white, .measures = true});
  add_named("measure-shape-specks",
            {.content = Content::noise, .diagonals = false, .measures = true});
  add_named("measure-split", {.content = Content::discs, .splits = true});
  add_element_cases(cases, {.name = "label"});
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
