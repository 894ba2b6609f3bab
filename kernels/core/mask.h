// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <span>

#include "kernels/core/image.h"

namespace cudavision {

/// Writes a mask in its picture's own format: white on black, chroma neutral, alpha as in `input`.
struct Mask {
  Mask(const Image& from, const Image& to, bool invert = false) : input(from), output(to) {
    const Colorimetry& levels = to.colorimetry;
    for (int c = 0; c < to.channel_count; ++c) {
      const SampleFormat& sample = to.channels[c].sample;
      const bool chroma = to.channels[c].role == Role::chroma;
      off_words[c] = sample.encode(chroma ? levels.neutral : invert ? levels.white : levels.black);
      on_words[c] = sample.encode(chroma ? levels.neutral : invert ? levels.black : levels.white);
    }
  }

  /// A subsampled sample is written with the top left pixel of its block.
  CUDAVISION_HOST_DEVICE void write_pixel(int x, int y, bool on) const {
    for (int c = 0; c < Image::max_channels; ++c) {
      const Channel& channel = output.channels[c];
      // Native formats subsample by two at most.
      const int shift_x = channel.subsampling_x - 1;
      const int shift_y = channel.subsampling_y - 1;
      if (c < output.channel_count && ((x & shift_x) | (y & shift_y)) == 0) {
        const unsigned word = channel.role == Role::alpha
                                  ? channel.sample.load_word(input.channels[c].at(x, y))
                              : on ? on_words[c]
                                   : off_words[c];
        channel.sample.store_word(channel.at(x >> shift_x, y >> shift_y), word);
      }
    }
  }

  /// The same for a row in host memory. `on` holds 0 or 1 for each pixel.
  void write_row(int y, std::span<const std::uint8_t> on) const;

  Image input;
  Image output;
  unsigned off_words[Image::max_channels] = {};
  unsigned on_words[Image::max_channels] = {};
};

}  // namespace cudavision
