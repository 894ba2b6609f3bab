// SPDX-License-Identifier: LGPL-2.1-or-later
// The two ways to write an id into a picture. The CPU writes each pixel once in each of their
// passes.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/core/image.h"

namespace cudavision::label {

struct LabelWriter {
  Image output;

  [[nodiscard]] static int passes() { return 1; }

  void write(int /*pass*/, int x, int y, unsigned id) const {
    std::uint8_t* const pixel = output.channels[0].at(x, y);
    for (unsigned byte = 0; byte < sizeof id; ++byte) {
      pixel[byte] = static_cast<std::uint8_t>(id >> 8 * byte);
    }
  }
};

struct ColorWriter {
  static constexpr int color_count = 32;

  ColorWriter(const Image& from, const Image& to) : input(from), output(to) {
    for (int color = 0; color <= color_count; ++color) {
      // Steps of the golden ratio keep the hues of neighbouring ids far apart.
      const float hue = 0.618034F * static_cast<float>(color);
      const auto part = [&](float own_hue) {
        const float distance = std::abs(std::remainder(hue - own_hue, 1.0F));
        return color == 0 ? 0 : std::clamp(2 - 6 * distance, 0.2F, 1.0F);
      };
      const float red = part(0);
      const float green = part(1 / 3.0F);
      const float blue = part(2 / 3.0F);
      for (int c = 0; c < to.channel_count; ++c) {
        const Channel& channel = to.channels[c];
        if (channel.role != Role::alpha) {
          words[c][color] = static_cast<std::uint16_t>(
              channel.sample.encode(to.colorimetry.stored(channel.role, c, red, green, blue)));
        }
      }
    }
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE static unsigned color_of(unsigned id) {
    return id == 0 ? 0 : 1 + (id - 1) % color_count;
  }

  [[nodiscard]] int passes() const { return output.channel_count; }

  /// A subsampled sample is written with the top left pixel of its block.
  void write(int c, int x, int y, unsigned id) const {
    const Channel& channel = output.channels[c];
    // Native formats subsample by two at most.
    const int shift_x = channel.subsampling_x - 1;
    const int shift_y = channel.subsampling_y - 1;
    if (((x & shift_x) | (y & shift_y)) == 0) {
      const unsigned word = channel.role == Role::alpha
                                ? channel.sample.load_word(input.channels[c].at(x, y))
                                : words[c][color_of(id)];
      channel.sample.store_word(channel.at(x >> shift_x, y >> shift_y), word);
    }
  }

  Image input;
  Image output;
  std::uint16_t words[Image::max_channels][1 + color_count] = {};  ///< Black comes first.
};

}  // namespace cudavision::label
