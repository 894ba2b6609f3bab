// SPDX-License-Identifier: LGPL-2.1-or-later
// A frame shrunk and band-passed, with its keypoints: the extrema of a difference of Gaussians that
// do not lie on an edge, as in Lowe, "Distinctive image features from scale-invariant keypoints",
// IJCV 60(2), 2004, at a single scale. Speckles are all alike, so a keypoint's descriptor is the
// picture round it itself, and has no orientation of its own.
#pragma once

#include "kernels/dic/point.h"
#include "kernels/dic/subset.h"

namespace cudavision::dic {

struct Keypoint {
  Vector2 position;    ///< In cells.
  float strength = 0;  ///< 0 if there is none.
};

struct alignas(16) Descriptor {
  static constexpr int samples = 64;
  static constexpr float radius = 8;  ///< In cells.

  std::int8_t values[samples] = {};

  /// Grows with their correlation.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int dot(const Descriptor& other) const {
    int total = 0;
#ifdef __CUDA_ARCH__
    const auto* ours = reinterpret_cast<const int4*>(values);
    const auto* theirs = reinterpret_cast<const int4*>(other.values);
#pragma unroll
    for (int n = 0; n < samples / 16; ++n) {
      const int4 a = ours[n];
      const int4 b = theirs[n];
      total = __dp4a(a.x, b.x, __dp4a(a.y, b.y, __dp4a(a.z, b.z, __dp4a(a.w, b.w, total))));
    }
#else
    for (int n = 0; n < samples; ++n) {
      total += values[n] * other.values[n];
    }
#endif
    return total;
  }
};

/// A cell is the mean of a square of pixels, `factor` on a side.
struct CoarsePicture {
  /// Each tile has a keypoint at most of each sign.
  static constexpr int tile_size = 6;
  /// Of the square that a match is checked with. Keypoints have room for it.
  static constexpr int window = 25;
  static constexpr int zero = 1 << 15;

  int factor = 0;
  Padded cells;  ///< Of 16 bits.
  int tiles_across = 0;
  int tiles_down = 0;
  Keypoint* keypoints = nullptr;  ///< The dark ones for all tiles, then the bright ones.
  Descriptor* descriptors = nullptr;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int tile_count() const { return tiles_across * tiles_down; }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float at(int x, int y) const {
    return static_cast<float>(*cells.at<std::uint16_t>(x, y) - zero);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Vector2 to_cells(const Point& pixels) const {
    return {static_cast<float>((pixels.x + 0.5) / factor - 0.5),
            static_cast<float>((pixels.y + 0.5) / factor - 0.5)};
  }

  /// Of the picture at `centre` + `map` * d, for each d of a sunflower's spiral.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Descriptor describe(Vector2 centre,
                                                           const Matrix2& map) const {
    constexpr int count = Descriptor::samples;
    const Matrix2 by_golden_angle{-0.73736888F, -0.67549029F, 0.67549029F, -0.73736888F};
    float values[count];
    float sum = 0;
    float squares = 0;
    Vector2 direction{1, 0};
    for (int n = 0; n < count; ++n, direction = by_golden_angle * direction) {
      // The middle is left out: it is the same in all keypoints.
      const float distance = Descriptor::radius * sqrtf(static_cast<float>(n + 3) / (count + 2));
      values[n] = interpolate(centre + map * (direction * distance));
      sum += values[n];
      squares += values[n] * values[n];
    }
    const float mean = sum / count;
    constexpr float deviation = 42;
    const float gain = deviation / sqrtf(fmaxf(squares / count - mean * mean, 1e-3F));
    Descriptor descriptor;
    for (int n = 0; n < count; ++n) {
      descriptor.values[n] =
          static_cast<std::int8_t>(rintf(fminf(fmaxf((values[n] - mean) * gain, -127), 127)));
    }
    return descriptor;
  }

 private:
  [[nodiscard]] CUDAVISION_HOST_DEVICE float interpolate(Vector2 position) const {
    const float x = fminf(fmaxf(position.x, 0), cells.bounds().right);
    const float y = fminf(fmaxf(position.y, 0), cells.bounds().bottom);
    const auto left = static_cast<int>(x);
    const auto top = static_cast<int>(y);
    const auto along = [&](int row) {
      return at(left, row) + (x - static_cast<float>(left)) * (at(left + 1, row) - at(left, row));
    };
    return along(top) + (y - static_cast<float>(top)) * (along(top + 1) - along(top));
  }
};

/// A step for each cell.
struct Shrink {
  Padded frame;
  int factor;
  int width;
  float gain;  ///< Takes a sum of pixels to at most 2¹⁵.
  float* means;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const imgproc::Samples square = frame.crop({index % width * factor, index / width * factor});
    unsigned total = 0;
    for (int y = 0; y < factor; ++y) {
      for (int x = 0; x < factor; ++x) {
        total += square.at(x, y);
      }
    }
    means[index] = static_cast<float>(total) * gain;
  }
};

/// Two Gaussians' weights, from the middle outwards.
struct GaussianPair {
  static constexpr int radius = 7;
  static constexpr double work = 300;

  Vector2 weights[radius + 1];
};

/// A step for each cell.
struct BlurRows {
  GaussianPair gaussians;
  int width;
  const float* means;
  Vector2* blurred;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const int x = index % width;
    const float* row = means + (index - x);
    Vector2 total = gaussians.weights[0] * row[x];
    CUDAVISION_UNROLL
    for (int n = 1; n <= GaussianPair::radius; ++n) {
      total =
          total + gaussians.weights[n] * (row[max_of(x - n, 0)] + row[min_of(x + n, width - 1)]);
    }
    blurred[index] = total;
  }
};

/// A step for each cell.
struct BlurColumnsAndSubtract {
  GaussianPair gaussians;
  Size size;
  const Vector2* blurred;
  std::uint16_t* differences;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const int y = index / size.width;
    float total = CoarsePicture::zero + 0.5F;
    CUDAVISION_UNROLL
    for (int n = -GaussianPair::radius; n <= GaussianPair::radius; ++n) {
      const Vector2 weights = gaussians.weights[n < 0 ? -n : n];
      const Vector2 values = blurred[index + (replicate(y + n, size.height) - y) * size.width];
      total += weights.x * values.x - weights.y * values.y;
    }
    differences[index] = static_cast<std::uint16_t>(total);
  }
};

/// A step for each of a picture's keypoints.
struct FindKeypoint {
  static constexpr double work = 8000;
  CoarsePicture picture;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    constexpr int size = CoarsePicture::tile_size;
    constexpr int margin = CoarsePicture::window / 2;
    const int tile = index % picture.tile_count();
    const int left = tile % picture.tiles_across * size;
    const int top = tile / picture.tiles_across * size;
    const float sign = index < picture.tile_count() ? -1 : 1;
    Keypoint best;
    for (int y = max_of(top, margin); y < min_of(top + size, picture.cells.height - margin); ++y) {
      for (int x = max_of(left, margin); x < min_of(left + size, picture.cells.width - margin);
           ++x) {
        if (sign * picture.at(x, y) > best.strength) {
          take_if_peak(x, y, sign, best);
        }
      }
    }
    picture.keypoints[index] = best;
    picture.descriptors[index] =
        best.strength > 0 ? picture.describe(best.position, {}) : Descriptor{};
  }

 private:
  CUDAVISION_HOST_DEVICE void take_if_peak(int x, int y, float sign, Keypoint& best) const {
    const auto at = [&](int dx, int dy) { return sign * picture.at(x + dx, y + dy); };
    const float centre = at(0, 0);
    if (centre < at(-1, 0) || centre < at(1, 0) || centre < at(0, -1) || centre < at(0, 1)) {
      return;
    }
    const float xx = 2 * centre - at(-1, 0) - at(1, 0);
    const float yy = 2 * centre - at(0, -1) - at(0, 1);
    const float xy = (at(1, -1) + at(-1, 1) - at(1, 1) - at(-1, -1)) / 4;
    constexpr float most_elongation = 8;
    if ((xx * yy - xy * xy) * (most_elongation + 2 + 1 / most_elongation) <=
        (xx + yy) * (xx + yy)) {
      return;
    }
    const Vector2 part = Matrix2{xx, xy, xy, yy}.inverse() *
                         Vector2{(at(1, 0) - at(-1, 0)) / 2, (at(0, 1) - at(0, -1)) / 2};
    if (part.length() < 1) {
      best = {Vector2{static_cast<float>(x), static_cast<float>(y)} + part, centre};
    }
  }
};

}  // namespace cudavision::dic
