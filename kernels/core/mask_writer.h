// SPDX-License-Identifier: LGPL-2.1-or-later
// What stands for on and off in each channel of a mask.
#pragma once

#include <span>

#include "kernels/core/image.h"

namespace cudavision {

/// Writes a mask in its picture's own format: white on black, chroma neutral, alpha as in `input`.
struct MaskWriter {
  MaskWriter(const Image& from, const Image& to, bool invert = false) : input(from), output(to) {
    const Colorimetry& levels = to.colorimetry;
    for (int c = 0; c < to.channel_count; ++c) {
      const SampleFormat& sample = to.channels[c].sample;
      const bool chroma = to.channels[c].role == Role::chroma;
      off_words[c] = sample.encode(chroma ? levels.neutral : invert ? levels.white : levels.black);
      on_words[c] = sample.encode(chroma ? levels.neutral : invert ? levels.black : levels.white);
    }
  }

  /// Writes a row in host memory. `on` holds 0 or 1 for each pixel.
  void write_row(int y, std::span<const std::uint8_t> on) const;

  Image input;
  Image output;
  unsigned off_words[Image::max_channels] = {};
  unsigned on_words[Image::max_channels] = {};
};

}  // namespace cudavision
