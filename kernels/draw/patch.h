// SPDX-License-Identifier: LGPL-2.1-or-later
// Reads, blends and writes the pixels of any native format.
#pragma once

#include "kernels/draw/primitive.h"

namespace cudavision::draw {

/// The picture being painted on.
struct Surface {
  Image image;
  Ink black;
};

/// Two by two pixels from an even row and column of the picture. No chroma sample is shared between
/// patches.
class Patch {
 public:
  static constexpr int size = 2;

  /// Nothing of a primitive falls on a patch whose centre has this clearance.
  static constexpr int half_diagonal = subpixels * 3 / 4;

  [[nodiscard]] CUDAVISION_HOST_DEVICE static FixedPoint centre(int x, int y) {
    return {x * subpixels + subpixels / 2, y * subpixels + subpixels / 2};
  }

  /// Subsampled chroma is repeated for each pixel, and so is the picture's edge.
  CUDAVISION_HOST_DEVICE void load(const Image& image, int x, int y) {
    *this = {};
    for (int c = 0; c < Ink::channels; ++c) {
      if (c < image.channel_count) {
        const Addresses addresses(image.channels[c], x, y);
        for (int i = 0; i < pixels; ++i) {
          pixels_[i].add(c, image.channels[c].sample.load(addresses.of(i)));
        }
      }
    }
  }

  /// Returns whether the primitive covers any of the patch.
  CUDAVISION_HOST_DEVICE bool paint(const DistanceField& primitive, const Ink& black, int x,
                                    int y) {
    int distances[pixels];
    primitive.distances<size>({x * subpixels, y * subpixels}, distances);
    int covered = 0;
    for (int i = 0; i < pixels; ++i) {
      const int depth = primitive.edge() - distances[i];
      const int with_rim = replicate(depth, subpixels + 1);
      const int inked = replicate(depth - primitive.rim, subpixels + 1);
      pixels_[i].mix(primitive.ink, inked, black, with_rim - inked);
      covered |= with_rim;
    }
    return covered != 0;
  }

  CUDAVISION_HOST_DEVICE void tint(const Ink& ink, unsigned sixteenths) {
    for (Ink& pixel : pixels_) {
      pixel.mix(ink, sixteenths, {}, 0);
    }
  }

  /// Subsampled chroma takes the mean of its pixels.
  CUDAVISION_HOST_DEVICE void store(const Image& image, int x, int y) const {
    for (int c = 0; c < Ink::channels; ++c) {
      if (c < image.channel_count) {
        const Channel channel = image.channels[c];
        const Addresses addresses(channel, x, y);
        const unsigned own[] = {pixels_[0].at(c), pixels_[1].at(c), pixels_[2].at(c),
                                pixels_[3].at(c)};
        const auto across = [&](int i) {
          return own[i] + (channel.subsampling_x > 1 ? own[i ^ 1] : own[i]);
        };
        // Backwards, so that a pixel on the picture's edge replaces its repetition.
        for (int i = pixels - 1; i >= 0; --i) {
          const unsigned sum =
              across(i) + (channel.subsampling_y > 1 ? across(i ^ size) : across(i));
          channel.sample.store(addresses.of(i), (sum + 2) / 4);
        }
      }
    }
  }

 private:
  static constexpr int pixels = size * size;

  /// Where a channel keeps the pixels. Native formats subsample by two at most.
  struct Addresses {
    CUDAVISION_HOST_DEVICE Addresses(const Channel& channel, int x, int y)
        : first(channel.at(x >> (channel.subsampling_x - 1), y >> (channel.subsampling_y - 1))),
          right(channel.subsampling_x == 1 && x + 1 < channel.width ? channel.pixel_stride : 0),
          down(channel.subsampling_y == 1 && y + 1 < channel.height ? channel.row_stride : 0) {}

    [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint8_t* of(int pixel) const {
      return first + pixel % size * right + pixel / size * down;
    }

    std::uint8_t* first;
    std::ptrdiff_t right;
    std::ptrdiff_t down;
  };

  Ink pixels_[pixels];
};

}  // namespace cudavision::draw
