// SPDX-License-Identifier: LGPL-2.1-or-later
// What an overlay is made of. A shape is defined by its distance from each point, in integers, so
// that every processor paints the same picture.
#pragma once

#include <cmath>
#include <cstdlib>

#include "kernels/core/image.h"
#include "kernels/core/minmax.h"

namespace cudavision::draw {

/// Positions and lengths count sixteenths of a pixel, from the centre of the top left pixel.
inline constexpr int subpixel_bits = 4;
inline constexpr int subpixels = 1 << subpixel_bits;

/// Stored values of Y, U and V, or of R, G and B. They share a word, with room above each, so that
/// one multiplication scales all three.
struct Ink {
  static constexpr int channels = 3;

  std::uint64_t word;

  /// Once for each channel, from an empty word.
  CUDAVISION_HOST_DEVICE void add(int channel, unsigned value) {
    word |= std::uint64_t{value} << channel * lane_bits;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned at(int channel) const {
    return word >> channel * lane_bits & max_value;
  }

  /// Gives two inks their shares, in sixteenths.
  CUDAVISION_HOST_DEVICE void mix(Ink one, unsigned one_share, Ink other, unsigned other_share) {
    const std::uint64_t sum = word * (subpixels - one_share - other_share) + one.word * one_share +
                              other.word * other_share + each_lane * subpixels / 2;
    word = sum >> subpixel_bits & each_lane * max_value;
  }

 private:
  static constexpr int lane_bits = 16 + subpixel_bits;
  static constexpr unsigned max_value = 0xFFFF;
  static constexpr std::uint64_t each_lane = 1 | 1ULL << lane_bits | 1ULL << 2 * lane_bits;
};

/// Rounds to the nearest, several times faster than std::lround does.
CUDAVISION_HOST_DEVICE inline int rounded(double value) {
  return static_cast<int>(value + copysign(0.5, value));
}

/// In subpixels, unless it is a direction.
struct FixedPoint {
  int x;
  int y;
};

enum class Shape : std::uint16_t {
  rectangle,  ///< Filled, from its top left corner to its bottom right.
  outline,    ///< The edge of such a rectangle.
  segment,    ///< With round ends: a disc if they meet.
};

/// As the host lays it out. Aligned, so that a GPU reads it in two loads.
struct alignas(16) Primitive {
  FixedPoint from;
  FixedPoint to;
  Ink ink;
  Shape shape;
  std::uint16_t radius;  ///< How far the ink extends from the shape.
  std::uint16_t rim;     ///< The width of the black border around the ink.

  /// The distance at which a pixel is no longer covered at all.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int edge() const { return radius + rim + subpixels / 2; }

  /// Nothing is painted farther from the shape than this, however distances are rounded.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int max_distance() const { return edge() + 6; }
};

/// A primitive with what is needed to measure distances from it.
class DistanceField : public Primitive {
 public:
  CUDAVISION_HOST_DEVICE explicit DistanceField(const Primitive& primitive) : Primitive(primitive) {
    if (shape == Shape::segment && (from.x != to.x || from.y != to.y)) {
      // Every product is exact, so a fused multiply-add changes nothing.
      const double across = to.x - from.x;
      const double down = to.y - from.y;
      const double length = sqrt(across * across + down * down);
      direction_ = {rounded(across / length * unit), rounded(down / length * unit)};
    }
  }

  /// For a square of `Side` by `Side` points a pixel apart, in raster order. Negative inside a
  /// rectangle. Apart from rounding, a distance changes no faster than its point moves.
  template <int Side>
  CUDAVISION_HOST_DEVICE void distances(FixedPoint top_left, int (&found)[Side * Side]) const {
    const FixedPoint start{from.x - top_left.x, from.y - top_left.y};
    const FixedPoint end{top_left.x - to.x, top_left.y - to.y};
    if (shape != Shape::segment) {
      for (int i = 0; i < Side * Side; ++i) {
        const int x = i % Side * subpixels;
        const int y = i / Side * subpixels;
        const int outside = max_of(max_of(start.x - x, end.x + x), max_of(start.y - y, end.y + y));
        found[i] = shape == Shape::outline ? std::abs(outside) : outside;
      }
      return;
    }
    const std::int64_t aside = along(-start.y, start.x);
    const std::int64_t before = along(start.x, start.y);
    const std::int64_t after = along(end.x, end.y);
    for (int i = 0; i < Side * Side; ++i) {
      const int x = i % Side * subpixels;
      const int y = i / Side * subpixels;
      const int forwards = x * direction_.x + y * direction_.y;
      const int sideways = y * direction_.x - x * direction_.y;
      const int beyond = max_of(whole(before - forwards), whole(after + forwards));
      found[i] = hypotenuse(std::abs(whole(aside + sideways)), max_of(beyond, 0));
    }
  }

  /// How far `point` is at least from anything painted.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int clearance(FixedPoint point) const {
    int distance[1];
    distances<1>(point, distance);
    return distance[0] - max_distance();
  }

  /// True only if nothing falls on a block of pixels, given by its top left one.
  template <int Width, int Height>
  [[nodiscard]] CUDAVISION_HOST_DEVICE bool misses(int left, int top) const {
    constexpr int half_width = (Width - 1) * subpixels / 2;
    constexpr int half_height = (Height - 1) * subpixels / 2;
    // Never below the hypotenuse.
    constexpr int half_diagonal =
        max_of(half_width, half_height) + min_of(half_width, half_height) * 3 / 7 + 1;
    return clearance({left * subpixels + half_width, top * subpixels + half_height}) >
           half_diagonal;
  }

 private:
  static constexpr int direction_bits = 24;
  static constexpr int unit = 1 << direction_bits;

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::int64_t along(int x, int y) const {
    return std::int64_t{x} * direction_.x + std::int64_t{y} * direction_.y;
  }

  CUDAVISION_HOST_DEVICE static int whole(std::int64_t product) {
    return static_cast<int>(product >> direction_bits);
  }

  /// Rounded down. A side counts as at most 2047 pixels, which is far beyond any ink.
  CUDAVISION_HOST_DEVICE static int hypotenuse(int one, int other) {
    constexpr int max_side = 0x7FFF;
    one = min_of(one, max_side);
    other = min_of(other, max_side);
    const int square = one * one + other * other;
#ifdef __CUDA_ARCH__
    // Unlike sqrtf, this has no branch.
    float estimate;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(static_cast<float>(square)));
#else
    const float estimate = std::sqrt(static_cast<float>(square));
#endif
    const auto root = static_cast<int>(estimate + 0.25F);
    return root * root > square ? root - 1 : root;
  }

  FixedPoint direction_{unit, 0};  ///< Of a segment.
};

}  // namespace cudavision::draw
