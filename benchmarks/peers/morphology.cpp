// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/peers/morphology.h"

#include <nppi_filtering_functions.h>
#include <nppi_morphological_operations.h>

#include <algorithm>
#include <array>

#include "benchmarks/peers/cvcuda.h"
#include "benchmarks/peers/npp.h"

namespace cudavision::bench {
namespace {

using morphology::Operation;
using morphology::Parameters;
using morphology::Shape;

// Beyond these sizes, one call for the whole rectangle only takes long to lose.
constexpr int max_whole_npp_size = 8;
constexpr int max_whole_cvcuda_size = 63;

struct Pass {
  bool erodes = false;
  NppiSize size;
};

enum class Split { whole, rows_then_columns };

std::vector<Pass> passes_of(const Parameters& parameters, Split split) {
  const int size = parameters.width;
  std::vector<Pass> passes;
  const auto add = [&](bool erodes) {
    if (split == Split::whole) {
      passes.push_back({erodes, {size, size}});
    } else {
      passes.insert(passes.end(), {{erodes, {size, 1}}, {erodes, {1, size}}});
    }
  };
  add(parameters.operation == Operation::open);
  if (parameters.operation != Operation::dilate) {
    add(parameters.operation == Operation::close);
  }
  return passes;
}

std::string suffix_of(Split split) { return split == Split::whole ? "" : ", rows then columns"; }

enum class NppFamily { masked, extremum, dilate_3x3 };

class NppMorphology {
 public:
  NppMorphology(const Gpu& gpu, const Parameters& parameters, const GstVideoInfo& info)
      : context_(npp_context(gpu)),
        plane_bytes_(std::size_t{1} * info.stride[0] * info.height),
        frame_bytes_(info.size),
        between_{allocate_device(plane_bytes_), allocate_device(plane_bytes_)} {
    const int size = parameters.width;
    const morphology::Stencil stencil = stencil_of(parameters.shape, size, size);
    std::vector<Npp8u> cells(size * size);
    for (int cell = 0; cell < size * size; ++cell) {
      cells[cell] = stencil.has(cell % size - size / 2, cell / size - size / 2) ? 1 : 0;
    }
    mask_ = upload(std::as_bytes(std::span(cells)));
  }

  void run(NppFamily family, std::span<const Pass> passes, const Image& input,
           const Image& output) const {
    const std::uint8_t* const source = input.channels[0].data;
    std::uint8_t* const target = output.channels[0].data;
    const std::uint8_t* from = source;
    for (std::size_t n = 0; n < passes.size(); ++n) {
      std::uint8_t* const to = n + 1 < passes.size() ? between_[n % 2].get() : target;
      run_pass(family, passes[n], input, from, to);
      from = to;
    }
    if (frame_bytes_ > plane_bytes_) {
      check(cudaMemcpyAsync(target + plane_bytes_, source + plane_bytes_,
                            frame_bytes_ - plane_bytes_, cudaMemcpyDefault, context_.hStream),
            "copy the chroma");
    }
  }

 private:
  void run_pass(NppFamily family, const Pass& pass, const Image& like, const std::uint8_t* from,
                std::uint8_t* to) const {
    const NppiPoint anchor{pass.size.width / 2, pass.size.height / 2};
    const auto call = [&](auto* grey, auto* deep, auto* rgb, const auto&... shape) {
      like.is_rgb()                        ? call_npp(rgb, like, from, to, shape...)
      : like.channels[0].sample.bytes == 1 ? call_npp(grey, like, from, to, shape...)
                                           : call_npp(deep, like, from, to, shape...);
    };
    if (family == NppFamily::dilate_3x3) {
      call(nppiDilate3x3Border_8u_C1R_Ctx, nppiDilate3x3Border_16u_C1R_Ctx,
           nppiDilate3x3Border_8u_C3R_Ctx);
    } else if (family == NppFamily::extremum && pass.erodes) {
      call(nppiFilterMinBorder_8u_C1R_Ctx, nppiFilterMinBorder_16u_C1R_Ctx,
           nppiFilterMinBorder_8u_C3R_Ctx, pass.size, anchor);
    } else if (family == NppFamily::extremum) {
      call(nppiFilterMaxBorder_8u_C1R_Ctx, nppiFilterMaxBorder_16u_C1R_Ctx,
           nppiFilterMaxBorder_8u_C3R_Ctx, pass.size, anchor);
    } else if (pass.erodes) {
      call(nppiErodeBorder_8u_C1R_Ctx, nppiErodeBorder_16u_C1R_Ctx, nppiErodeBorder_8u_C3R_Ctx,
           mask_.get(), pass.size, anchor);
    } else {
      call(nppiDilateBorder_8u_C1R_Ctx, nppiDilateBorder_16u_C1R_Ctx, nppiDilateBorder_8u_C3R_Ctx,
           mask_.get(), pass.size, anchor);
    }
  }

  template <class Sample, class... Rest>
  void call_npp(NppStatus (*function)(const Sample*, Rest...), const Image& like,
                const std::uint8_t* from, std::uint8_t* to, const auto&... shape) const {
    const NppiSize size{like.width(), like.height()};
    const auto stride = static_cast<int>(like.channels[0].row_stride);
    check_npp(function(reinterpret_cast<const Sample*>(from), stride, size, {0, 0},
                       reinterpret_cast<Sample*>(to), stride, size, shape..., NPP_BORDER_REPLICATE,
                       context_));
  }

  NppStreamContext context_;
  std::size_t plane_bytes_;
  std::size_t frame_bytes_;
  std::array<DeviceBytes, 2> between_;
  DeviceBytes mask_;
};

std::vector<Peer> npp_peers(const Gpu& gpu, KernelTimer& timer, const HostFrame& expected,
                            const Parameters& parameters) {
  const NppMorphology npp(gpu, parameters, expected.info);
  std::vector<Peer> peers;
  const auto add = [&](const std::string& name, NppFamily family, Split split) {
    const std::vector<Pass> passes = passes_of(parameters, split);
    peers.push_back(
        {"NPP " + name + suffix_of(split), timer.median_us([&](const Image& from, const Image& to) {
           npp.run(family, passes, from, to);
         })});
    require_close(timer.output(), expected, 0);
  };
  const bool dilates = parameters.operation == Operation::dilate;
  const std::string masked = dilates ? "DilateBorder" : "Erode and DilateBorder";
  const std::string extremum = dilates ? "FilterMaxBorder" : "FilterMin and MaxBorder";
  if (parameters.shape != Shape::rect) {
    add(masked, NppFamily::masked, Split::whole);
    return peers;
  }
  if (dilates && parameters.width == 3) {
    add("Dilate3x3Border", NppFamily::dilate_3x3, Split::whole);
  } else {
    add(extremum, NppFamily::extremum, Split::rows_then_columns);
    add(masked, NppFamily::masked, Split::rows_then_columns);
  }
  if (parameters.width <= max_whole_npp_size) {
    add(extremum, NppFamily::extremum, Split::whole);
    add(masked, NppFamily::masked, Split::whole);
  }
  return peers;
}

Peer cvcuda_peer(CvCuda& cvcuda, const HostFrame& input, const HostFrame& expected,
                 const Parameters& parameters, Split split) {
  std::vector<double> arguments;
  for (const Pass& pass : passes_of(parameters, split)) {
    arguments.insert(arguments.end(),
                     {pass.erodes ? 1.0 : 0.0, 1.0 * pass.size.width, 1.0 * pass.size.height});
  }
  const CvCuda::Timed timed = cvcuda.run("morphology", input, arguments);
  HostFrame output = input;
  std::ranges::copy(timed.output, output.bytes.begin());
  require_close(output, expected, 0);
  return {"CV-CUDA" + suffix_of(split), timed.us};
}

}  // namespace

std::vector<Peer> morphology_peers(const Bench& bench, KernelTimer& timer, const HostFrame& input,
                                   const HostFrame& expected, const Parameters& parameters) {
  std::vector<Peer> peers = npp_peers(bench.gpu, timer, expected, parameters);
  // CV-CUDA has rectangles alone.
  if (bench.cvcuda != nullptr && parameters.shape == Shape::rect) {
    if (parameters.width <= max_whole_cvcuda_size) {
      peers.push_back(cvcuda_peer(*bench.cvcuda, input, expected, parameters, Split::whole));
    }
    if (parameters.width > 3) {
      peers.push_back(
          cvcuda_peer(*bench.cvcuda, input, expected, parameters, Split::rows_then_columns));
    }
  }
  return peers;
}

}  // namespace cudavision::bench
