// SPDX-License-Identifier: LGPL-2.1-or-later
// Steps that make a Picture of an Image and back, fill its margins, and halve it.
#pragma once

#include "kernels/denoise/picture.h"

namespace cudavision::denoise {

/// Added to all samples. Without it a history that decays to black would end in denormal numbers,
/// which are slow on a CPU.
inline constexpr float pedestal = 1;

inline constexpr float root_half = 0.70710678F;
inline constexpr float root_third = 0.57735027F;
inline constexpr float root_sixth = 0.40824829F;

/// One place is four samples of a row, in the picture or its margin.
struct ReadImage {
  Image image;
  Picture picture;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int plane) const {
    const FloatPlane& to = picture.planes[plane];
    return {to.stride / 4, to.size.height + 2 * FloatPlane::margin};
  }

  CUDAVISION_HOST_DEVICE void operator()(int quad, int row, int plane) const {
    const int x = 4 * quad - FloatPlane::margin;
    const int y = row - FloatPlane::margin;
    if (!image.is_rgb()) {
      write(plane, x, y, read(plane, x, y));
      return;
    }
    const Float4 red = read(0, x, y);
    const Float4 green = read(1, x, y);
    const Float4 blue = read(2, x, y);
    write(0, x, y, (red + blue + green) * root_third);
    write(1, x, y, (red - blue) * root_half);
    write(2, x, y, (red + blue - green - green) * root_sixth);
  }

 private:
  [[nodiscard]] CUDAVISION_HOST_DEVICE Float4 read(int c, int x, int y) const {
    const Channel& from = image.channels[c];
    const int row = FloatPlane::mirrored(y, from.height);
    const auto value = [&](const std::uint8_t* at) {
      return static_cast<float>(static_cast<int>(from.sample.load(at)));
    };
    if (x < 0 || x + 4 > from.width) {
      const auto outer = [&](int i) {
        return value(from.at(FloatPlane::mirrored(x + i, from.width), row));
      };
      return Float4{outer(0), outer(1), outer(2), outer(3)};
    }
    const std::uint8_t* const at = from.at(x, row);
    const int step = from.pixel_stride;
    return Float4{value(at), value(at + step), value(at + 2 * step), value(at + 3 * step)};
  }

  CUDAVISION_HOST_DEVICE void write(int plane, int x, int y, const Float4& values) const {
    store_aligned(picture.planes[plane].at(x, y),
                  values + Float4{pedestal, pedestal, pedestal, pedestal});
  }
};

/// One place is four samples of a row.
struct WriteImage {
  Cleaned cleaned;
  Image image;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int plane) const {
    return {divide_up(image.channels[plane].width, 4), image.channels[plane].height};
  }

  CUDAVISION_HOST_DEVICE void operator()(int quad, int y, int plane) const {
    const int x = 4 * quad;
    if (!image.is_rgb()) {
      write(plane, x, y, read(plane, x, y));
      return;
    }
    const Float4 grey = read(0, x, y) * root_third;
    const Float4 red_less_blue = read(1, x, y) * root_half;
    const Float4 magenta = read(2, x, y) * root_sixth;
    write(0, x, y, grey + magenta + red_less_blue);
    write(1, x, y, grey - magenta - magenta);
    write(2, x, y, grey + magenta - red_less_blue);
  }

 private:
  [[nodiscard]] CUDAVISION_HOST_DEVICE Float4 read(int plane, int x, int y) const {
    // The corrections are enlarged bilinearly.
    const FloatPlane& half = cleaned.corrections[plane];
    const float* const near = half.at(x / 2, y / 2);
    const float* const far = half.at(x / 2, replicate(y / 2 + y % 2 * 2 - 1, half.size.height));
    const auto row = [&](const float* at) {
      return Float4{at[x > 0 ? -1 : 0], at[0], at[1], at[x / 2 + 2 < half.size.width ? 2 : 1]};
    };
    const Float4 mixed = row(near) * 3.0F + row(far);
    const Float4 correction = Float4{mixed[1], mixed[1], mixed[2], mixed[2]} * 3.0F +
                              Float4{mixed[0], mixed[2], mixed[1], mixed[3]};
    return load_aligned(cleaned.fine[plane].at(x, y)) + correction * (1.0F / 16) -
           Float4{pedestal, pedestal, pedestal, pedestal};
  }

  CUDAVISION_HOST_DEVICE void write(int c, int x, int y, const Float4& values) const {
    const Channel& to = image.channels[c];
    const auto white = static_cast<int>(to.sample.max_value());
    std::uint8_t* const at = to.at(x, y);
    CUDAVISION_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (x + i < to.width) {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): what is negative becomes 0 anyway.
        const auto rounded = static_cast<int>(values[i] + 0.5F);
        to.sample.store(at + i * to.pixel_stride, clamp_to(rounded, 0, white));
      }
    }
  }
};

/// The places of a row run along the top and bottom, and then down the sides.
struct FillMargins {
  FloatPlane planes[max_planes];

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int plane) const {
    const Size inner = planes[plane].size;
    return {inner.width + 2 * FloatPlane::margin + inner.height, 2 * FloatPlane::margin};
  }

  CUDAVISION_HOST_DEVICE void operator()(int along, int across, int plane) const {
    constexpr int margin = FloatPlane::margin;
    const FloatPlane& own = planes[plane];
    const auto [width, height] = own.size;
    const auto outside = [&](int side) { return across - margin + (across < margin ? 0 : side); };
    const int down = along - (width + 2 * margin);
    const int x = down < 0 ? along - margin : outside(width);
    const int y = down < 0 ? outside(height) : down;
    *own.at(x, y) = *own.at(FloatPlane::mirrored(x, width), FloatPlane::mirrored(y, height));
  }
};

/// Halves two planes of one size, with the taps (1, 3, 3, 1): a plain mean would alias fine
/// texture, which could then not be followed. A place is four samples of a row.
struct Halve {
  FloatPlane from[2];
  FloatPlane to[2];

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int /*layer*/) const {
    return {to[0].stride / 4, to[0].size.height + 2 * FloatPlane::margin};
  }

  CUDAVISION_HOST_DEVICE void operator()(int quad, int row, int layer) const {
    const Size half = to[layer].size;
    const int x = 4 * quad - FloatPlane::margin;
    const int y = row - FloatPlane::margin;
    const int stride = from[layer].stride;
    const float* const top = from[layer].at(0, 2 * FloatPlane::mirrored(y, half.height) - 1);
    const auto column = [&](int i) {
      return taps(top[i], top[i + stride], top[i + 2 * stride], top[i + 3 * stride]);
    };
    Float4 sums;
    if (x < 0 || x + 4 > half.width) {
      const auto outer = [&](int i) {
        const int left = 2 * FloatPlane::mirrored(x + i, half.width);
        return taps(column(left - 1), column(left), column(left + 1), column(left + 2));
      };
      sums = Float4{outer(0), outer(1), outer(2), outer(3)};
    } else {
      const auto columns = [&](const float* at) {
        return taps(load_aligned(at), load_aligned(at + stride), load_aligned(at + 2 * stride),
                    load_aligned(at + 3 * stride));
      };
      const Float4 a = columns(top + 2 * x);
      const Float4 b = columns(top + 2 * x + 4);
      sums = taps(Float4{column(2 * x - 1), a[1], a[3], b[1]}, Float4{a[0], a[2], b[0], b[2]},
                  Float4{a[1], a[3], b[1], b[3]}, Float4{a[2], b[0], b[2], column(2 * x + 8)});
    }
    store_aligned(to[layer].at(x, y), sums * (1.0F / 64));
  }

 private:
  template <class Real>
  CUDAVISION_HOST_DEVICE static Real taps(const Real& a, const Real& b, const Real& c,
                                          const Real& d) {
    return (a + d) + (b + c) * 3.0F;
  }
};

}  // namespace cudavision::denoise
