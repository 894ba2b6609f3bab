// SPDX-License-Identifier: LGPL-2.1-or-later
// How every algorithm sees a picture, and the way in to this folder.
//
// An Image owns nothing. For each channel it has a pointer, two strides and a SampleFormat, so that
// no kernel is written for one video format. The memory is that of the Executor which comes with
// it: the CPU, which has finished when a call returns, or a CUDA stream, which only queues the
// work. An algorithm has an overload for each, and they share their arithmetic in host-device
// functions.
//
//   executor.h, memory.h, scratch.h     where work runs, its transfers, and memory between frames
//   geometry.h, border.h, minmax.h      points, boxes, rounding, and what lies outside a picture
//   plane.h, dispatch.h, copy.h         the bytes under the channels, and their types
//   rows.h, parallel.h, vectorised.h    reading and looping on the CPU
//   quads.cuh, launch.cuh, cuda.h       reading and launching on the GPU
//   collectives.cuh, group.h            what the threads of a warp or a block do together
//   steps.h, atomics.h                  work that is written once for both processors
//   mask_writer.h                       a binary result in the picture's own format
//
// Values are the stored integers, of 8 to 16 bits, and are never scaled. The intensity of RGB has
// the weights of ITU-R BT.601 in whole thousandths: the sum stays below 2^26, and rounds alike on
// every processor.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/core/border.h"
#include "kernels/core/geometry.h"

namespace cudavision {

/// round(0.299 R + 0.587 G + 0.114 B)
CUDAVISION_HOST_DEVICE inline unsigned intensity_of(unsigned red, unsigned green, unsigned blue) {
  return (299 * red + 587 * green + 114 * blue + 500) / 1000;
}

/// How one sample is stored. A "word" is its bytes as loaded; a "value" is the number they mean.
struct SampleFormat {
  int bytes = 1;
  int depth = 8;
  int shift = 0;
  bool swapped = false;

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned max_value() const { return (1U << depth) - 1; }

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned decode(unsigned word) const {
    return (word * word_twice >> (shift + rotation())) & max_value();
  }

  /// Bits beyond the sample's bytes are left set; store_word drops them.
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned encode(unsigned value) const {
    return value * (word_twice << shift) >> rotation();
  }

  /// On the device, two-byte samples must be aligned.
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned load_word(const std::uint8_t* at) const {
    if (bytes == 1) {
      return *at;
    }
#ifdef __CUDA_ARCH__
    return *reinterpret_cast<const std::uint16_t*>(at);
#else
    std::uint16_t word = 0;
    std::memcpy(&word, at, sizeof word);
    return word;
#endif
  }

  CUDAVISION_HOST_DEVICE void store_word(std::uint8_t* at, unsigned word) const {
    if (bytes == 1) {
      *at = static_cast<std::uint8_t>(word);
      return;
    }
    const auto narrow = static_cast<std::uint16_t>(word);
#ifdef __CUDA_ARCH__
    *reinterpret_cast<std::uint16_t*>(at) = narrow;
#else
    std::memcpy(at, &narrow, sizeof narrow);
#endif
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned load(const std::uint8_t* at) const {
    return decode(load_word(at));
  }

  CUDAVISION_HOST_DEVICE void store(std::uint8_t* at, unsigned value) const {
    store_word(at, encode(value));
  }

 private:
  // A word beside itself, shifted by eight, has its bytes swapped: no branch is needed.
  static constexpr unsigned word_twice = 0x10001;
  [[nodiscard]] CUDAVISION_HOST_DEVICE int rotation() const { return swapped ? 8 : 0; }
};

enum class Role {
  luma,    ///< Y, or grey.
  chroma,  ///< U or V.
  color,   ///< R, G or B.
  alpha,   ///< Alpha, or the unused byte of RGBx.
};

/// A view of one component of a picture, planar or interleaved, in host or device memory.
struct Channel {
  std::uint8_t* data = nullptr;
  std::ptrdiff_t row_stride = 0;
  int pixel_stride = 1;
  int width = 0;
  int height = 0;
  int subsampling_x = 1;
  int subsampling_y = 1;
  SampleFormat sample;
  Role role = Role::luma;

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint8_t* row(int y) const {
    return data + y * row_stride;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint8_t* at(int x, int y) const {
    return row(y) + static_cast<std::ptrdiff_t>(x) * pixel_stride;
  }
};

inline bool is_alpha(const Channel& channel) { return channel.role == Role::alpha; }

/// How far red, green and blue lie from the luma, in its stored values, for one of U or V.
struct ChromaFactors {
  float red_per_v = 0;
  float blue_per_u = 0;
  float green_per_u = 0;
  float green_per_v = 0;
};

/// What stored values mean.
struct Colorimetry {
  int black = 0;  ///< Of grey, luma, R, G and B.
  int white = 255;
  int neutral = 128;         ///< Of chroma.
  int chroma_span = 255;     ///< From full blue to full yellow in U.
  float red_share = 0.299F;  ///< Of luma.
  float blue_share = 0.114F;

  /// The stored value in channel `index` of a colour whose parts run from 0 to 1. Not for alpha.
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned stored(Role role, int index, float red, float green,
                                                       float blue) const {
    const float luma = red_share * red + (1 - red_share - blue_share) * green + blue_share * blue;
    if (role != Role::chroma) {
      const float part = role == Role::luma ? luma : index == 0 ? red : index == 1 ? green : blue;
      return black + lroundf(part * static_cast<float>(white - black));
    }
    const float difference =
        index == 1 ? (blue - luma) / (1 - blue_share) : (red - luma) / (1 - red_share);
    const auto value = static_cast<int>(
        lroundf(static_cast<float>(neutral) + difference * static_cast<float>(chroma_span) / 2));
    return value < 2 * neutral ? value : 2 * neutral - 1;
  }

  /// How much red less luma changes over the span of V, with white as 1.
  [[nodiscard]] float red_span() const { return 2 * (1 - red_share); }
  /// The same for blue and U.
  [[nodiscard]] float blue_span() const { return 2 * (1 - blue_share); }

  /// Green less luma, where red and blue lie that far above the luma.
  [[nodiscard]] float green_difference(float red, float blue) const {
    return -(red * red_share + blue * blue_share) / (1 - red_share - blue_share);
  }

  /// They mean nothing but for YUV.
  [[nodiscard]] ChromaFactors chroma_factors() const {
    const float luma_per_chroma =
        static_cast<float>(white - black) / static_cast<float>(chroma_span);
    const float red = red_span() * luma_per_chroma;
    const float blue = blue_span() * luma_per_chroma;
    return {red, blue, green_difference(0, blue), green_difference(red, 0)};
  }
};

/// A view of a picture. Channels come in the order Y, U, V or R, G, B, then alpha.
struct Image {
  static constexpr int max_channels = 4;

  Channel channels[max_channels];
  int channel_count = 0;  ///< 0 for no picture.
  Colorimetry colorimetry;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int width() const { return channels[0].width; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int height() const { return channels[0].height; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size() const { return {width(), height()}; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool is_rgb() const {
    return channels[0].role == Role::color;
  }

  /// The grey value, the luma, or that of the colour.
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned intensity(int x, int y) const {
    const auto value = [&](int c) { return channels[c].sample.load(channels[c].at(x, y)); };
    return is_rgb() ? intensity_of(value(0), value(1), value(2)) : value(0);
  }
};

}  // namespace cudavision
