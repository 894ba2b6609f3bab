// SPDX-License-Identifier: LGPL-2.1-or-later
// Describes each plane's work as a Pass.
#include "kernels/warp/warp.h"

#include <span>

#include "kernels/core/copy.h"
#include "kernels/core/plane.h"
#include "kernels/warp/resize.h"

namespace cudavision::warp {
namespace {

/// From a channel's samples to the picture's pixels.
Transform2d sample_grid(const Channel& channel, ChromaSite site) {
  const double across = channel.subsampling_x;
  const double down = channel.subsampling_y;
  return {{across, 0, site.is_left ? 0 : (across - 1) / 2,  //
           0, down, site.is_top ? 0 : (down - 1) / 2, 0, 0, 1}};
}

unsigned fill_value(const Image& output, const Channel& channel, double fill) {
  const unsigned max_value = channel.sample.max_value();
  if (channel.role == Role::chroma) {
    return output.colorimetry.neutral;
  }
  return channel.role == Role::alpha ? max_value : std::lround(std::fmin(fill, max_value));
}

bool share_a_pass(const Channel& one, const Channel& other) {
  return &one == &other ||
         (is_interleaved(one) && is_interleaved(other) && one.pixel_stride == other.pixel_stride);
}

Raster raster_of(const Channel& channel) {
  return {channel.data, static_cast<int>(channel.row_stride), channel.pixel_stride, channel.width,
          channel.height};
}

void set_map(Pass& pass, const Mapping& mapping, const Transform2d& from_grid,
             const Transform2d& to_grid) {
  Transform2d after = from_grid.inverse();
  if (!mapping.corrections.empty()) {
    const LensCorrection& correction = mapping.corrections.front();
    const auto [k1, k2, p1, p2, k3] = correction.distortion;
    const auto narrow = [](auto... values) {
      return Distortion<float>{static_cast<float>(values)...};
    };
    pass.has_lens = true;
    pass.distortion = narrow(k1, k2, p1, p2, k3);
    const Transform2d from_lens = after * correction.before.inverse() * correction.intrinsics();
    std::copy_n(from_lens.matrix.begin(), std::size(pass.from_lens), pass.from_lens);
    after = correction.intrinsics().inverse();
  }
  const auto matrix = (after * mapping.last.inverse() * to_grid).matrix;
  // An affine map then ends in exactly 1.
  const double scale = std::abs(matrix[6]) + std::abs(matrix[7]) + std::abs(matrix[8]);
  std::ranges::transform(matrix, pass.matrix, [=](double entry) { return entry / scale; });
}

/// `first` is the channel that comes first in memory.
Pass pass_for(const Image& input, const Image& output, int first, const Parameters& parameters) {
  const Channel& from = input.channels[first];
  const Channel& to = output.channels[first];
  const auto channels = std::span(output.channels, output.channel_count);
  Pass pass;
  pass.from = raster_of(from);
  pass.to = raster_of(to);
  pass.channels = static_cast<int>(std::ranges::count_if(
      channels, [&](const Channel& other) { return share_a_pass(to, other); }));
  pass.channel_stride = to.pixel_stride / pass.channels;
  pass.sample = to.sample;
  for (const Channel& channel : channels) {
    if (share_a_pass(to, channel)) {
      pass.fill[(channel.data - to.data) / pass.channel_stride] =
          fill_value(output, channel, parameters.fill);
    }
  }
  pass.replicates = parameters.replicates;
  using enum Interpolation;
  pass.taps = parameters.interpolation == nearest ? 1 : parameters.interpolation == linear ? 2 : 4;
  pass.cubic_a = parameters.interpolation == cubic ? -0.75F : -0.5F;
  set_map(pass, parameters.mapping, sample_grid(from, parameters.input_site),
          sample_grid(to, parameters.output_site));
  return pass;
}

}  // namespace

void resample(const Executor& executor, const Image& input, const Image& output,
              const Parameters& parameters) {
  if (parameters.mapping.is_identity() && input.size() == output.size() &&
      parameters.input_site == parameters.output_site) {
    copy_image(executor, input, output);
    return;
  }
  const auto channels = std::span(input.channels, input.channel_count);
  for (int c = 0; c < input.channel_count; ++c) {
    if (std::ranges::none_of(channels, [&](const Channel& other) {
          return share_a_pass(channels[c], other) && other.data < channels[c].data;
        })) {
      const Pass pass = pass_for(input, output, c, parameters);
      std::visit(
          [&](const auto& processor) {
            shrinks_along_axes(pass) ? resize(processor, pass) : run(processor, pass);
          },
          executor);
    }
  }
}

}  // namespace cudavision::warp
