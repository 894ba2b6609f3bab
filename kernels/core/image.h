// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define CUDAVISION_HOST_DEVICE __host__ __device__
#else
#define CUDAVISION_HOST_DEVICE
#endif

namespace cudavision {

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

/// A view of a picture. Channels come in the order Y, U, V or R, G, B, then alpha.
struct Image {
  static constexpr int max_channels = 4;

  std::array<Channel, max_channels> channels;
  int channel_count = 0;
};

/// The border rule that repeats the edge sample.
CUDAVISION_HOST_DEVICE inline int replicate(int position, int size) {
  const int inside = position < size ? position : size - 1;
  return inside > 0 ? inside : 0;
}

CUDAVISION_HOST_DEVICE constexpr int divide_up(int dividend, int divisor) {
  return (dividend + divisor - 1) / divisor;
}

}  // namespace cudavision
