// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/draw/primitive.h"

namespace cudavision::draw {

/// The picture being painted on.
struct Surface {
  Image image;
  Ink black;
};

/// Two by two pixels from an even row and column. No chroma sample is shared between patches.
class Patch {
 public:
  static constexpr int size = 2;

  /// Nothing of a primitive falls on a patch whose centre has this clearance.
  static constexpr int half_diagonal = subpixels * 3 / 4;

  [[nodiscard]] CUDAVISION_HOST_DEVICE static Point centre(int x, int y) {
    return {x * subpixels + subpixels / 2, y * subpixels + subpixels / 2};
  }

  /// Subsampled chroma is repeated for each pixel.
  CUDAVISION_HOST_DEVICE void load(const Image& image, int x, int y) {
    for (int c = 0; c < Ink::channels; ++c) {
      for (int i = 0; i < pixels; ++i) {
        const Channel& channel = image.channels[c];
        const int column = replicate((x + i % size) >> (channel.subsampling_x - 1), channel.width);
        const int row = replicate((y + i / size) >> (channel.subsampling_y - 1), channel.height);
        values_[c][i] = c < image.channel_count ? channel.sample.load(channel.at(column, row)) : 0;
      }
    }
  }

  CUDAVISION_HOST_DEVICE void paint(const Primitive& primitive, const Ink& black, int x, int y) {
    for (int i = 0; i < pixels; ++i) {
      const int depth = primitive.edge() - primitive.distance({(x + i % size) * subpixels,
                                                               (y + i / size) * subpixels});
      const int covered = replicate(depth, subpixels + 1);
      const int inked = replicate(depth - primitive.rim, subpixels + 1);
      for (int c = 0; c < Ink::channels; ++c) {
        values_[c][i] = (values_[c][i] * (subpixels - covered) + primitive.ink.values[c] * inked +
                         black.values[c] * (covered - inked) + subpixels / 2) /
                        subpixels;
      }
    }
  }

  /// Subsampled chroma takes the mean of its pixels.
  CUDAVISION_HOST_DEVICE void store(const Image& image, int x, int y) const {
    for (int c = 0; c < Ink::channels; ++c) {
      const Channel& channel = image.channels[c];
      const int shift_x = channel.subsampling_x - 1;
      const int shift_y = channel.subsampling_y - 1;
      const unsigned* const own = values_[c];
      const auto across = [&](int i) { return own[i] + (shift_x != 0 ? own[i ^ 1] : own[i]); };
      for (int i = 0; i < pixels; ++i) {
        const int column = x + i % size;
        const int row = y + i / size;
        if (c < image.channel_count && column < image.width() && row < image.height() &&
            ((column & shift_x) | (row & shift_y)) == 0) {
          const unsigned sum = across(i) + (shift_y != 0 ? across(i ^ size) : across(i));
          channel.sample.store(channel.at(column >> shift_x, row >> shift_y), (sum + 2) / 4);
        }
      }
    }
  }

 private:
  static constexpr int pixels = size * size;

  unsigned values_[Ink::channels][pixels];
};

}  // namespace cudavision::draw
