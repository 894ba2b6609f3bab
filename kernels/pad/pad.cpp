// SPDX-License-Identifier: LGPL-2.1-or-later
// Describes each plane's work as a Pass.
#include "kernels/pad/pad.h"

#include <array>

#include "kernels/pad/pass.h"

namespace cudavision::pad {
namespace {

bool is_bright(const Channel& channel) {
  return channel.role == Role::luma || channel.role == Role::color;
}

/// Of the blocks of `subsampling` pixels that `pixels` touch from `offset` on, `step` apart.
Span span_of(int offset, int pixels, int subsampling, int step) {
  // Native formats subsample by two at most, and a shift rounds negative numbers down.
  const int shift = subsampling - 1;
  const int first = offset >> shift;
  return {.begin = first * step,
          .stored_end = (first + divide_up(pixels, subsampling)) * step,
          .end = (((offset + pixels - 1) >> shift) + 1) * step};
}

unsigned fill_value(const Image& output, const Channel& channel, double fill) {
  const unsigned max_value = channel.sample.max_value();
  if (is_bright(channel)) {
    return static_cast<unsigned>(std::lround(std::fmin(std::fmax(fill, 0), max_value)));
  }
  return channel.role == Role::chroma ? output.colorimetry.neutral : max_value;
}

/// Puts `word` wherever the channel has a sample. Three-byte pixels do not fit a pattern, but all
/// their samples are alike.
void add_to(Pattern& pattern, const Channel& channel, const Plane& plane, unsigned word) {
  const std::uint64_t bits = word & (channel.sample.bytes == 1 ? 0xFF : 0xFFFF);
  for (auto byte = channel.data - plane.data; byte < 8; byte += channel.pixel_stride) {
    pattern.bytes |= bits << 8 * byte;
  }
}

Pass pass_for(const Image& input, const Image& output, int leader, const Parameters& parameters) {
  const Channel& first = input.channels[leader];
  Pass pass;
  pass.from = plane_of(input, leader);
  pass.to = plane_of(output, leader);
  pass.from_sample = first.sample;
  pass.to_sample = output.channels[leader].sample;
  pass.rows = span_of(parameters.y, input.height(), first.subsampling_y, 1);
  for (int c = leader; c < output.channel_count; ++c) {
    const Channel& channel = output.channels[c];
    if (c != leader && !(is_interleaved(first) && is_interleaved(channel))) {
      continue;
    }
    pass.other = span_of(parameters.x, input.width(), channel.subsampling_x,
                         channel.pixel_stride / channel.sample.bytes);
    if (c == leader) {
      pass.bright = pass.other;
    }
    add_to(pass.is_bright, channel, pass.to, is_bright(channel) ? 0xFFFF : 0);
    add_to(pass.fill, channel, pass.to,
           channel.sample.encode(fill_value(output, channel, parameters.fill)));
  }
  pass.amplifies = is_bright(first) &&
                   (parameters.factor != 1 || pass.from_sample.bytes != pass.to_sample.bytes ||
                    pass.from_sample.swapped != pass.to_sample.swapped);
  return pass;
}

}  // namespace

void place(const Executor& executor, const Image& input, const Image& output,
           const Parameters& parameters) {
  const Gain gain(parameters.factor);
  std::array<Pass, Image::max_channels> passes;
  std::size_t count = 0;
  for (int c = 0; c < input.channel_count; ++c) {
    if (leads_plane(input, c)) {
      passes[count] = pass_for(input, output, c, parameters);
      passes[count++].gain = gain;
    }
  }
  std::visit([&](const auto& processor) { run(processor, std::span(passes).first(count)); },
             executor);
}

}  // namespace cudavision::pad
