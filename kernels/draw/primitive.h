// SPDX-License-Identifier: LGPL-2.1-or-later
// What an overlay is made of. A shape is defined by its distance from each point, in integers, so
// that every processor paints the same picture.
#pragma once

#include <cmath>

#include "kernels/core/image.h"

namespace cudavision::draw {

/// Positions and lengths count sixteenths of a pixel, from the centre of the top left pixel.
inline constexpr int subpixel_bits = 4;
inline constexpr int subpixels = 1 << subpixel_bits;
inline constexpr int direction_bits = 24;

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

struct Point {
  int x;
  int y;
};

enum class Shape : std::uint16_t {
  rectangle,  ///< Filled, from its top left corner to its bottom right.
  outline,    ///< The edge of such a rectangle.
  segment,    ///< With round ends: a disc if they meet.
};

CUDAVISION_HOST_DEVICE inline int larger(int one, int other) { return one > other ? one : other; }

struct Primitive {
  Point from;
  Point to;
  Point direction;  ///< Of a segment: a unit vector with `direction_bits` after the point.
  Shape shape;
  std::uint16_t radius;  ///< How far the ink reaches from the shape.
  std::uint16_t rim;     ///< The width of the black border around the ink.
  Ink ink;

  /// The distance at which a pixel is no longer covered at all.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int edge() const { return radius + rim + subpixels / 2; }

  /// Nothing is painted farther from the shape than this, however distances are rounded.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int reach() const { return edge() + 6; }

  /// Negative inside a rectangle. Apart from rounding, it changes no faster than `point` moves.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int distance(Point point) const {
    if (shape == Shape::segment) {
      return distance_from_segment(point);
    }
    const int outside =
        larger(larger(from.x - point.x, point.x - to.x), larger(from.y - point.y, point.y - to.y));
    return shape == Shape::outline ? larger(outside, -outside) : outside;
  }

  /// How far `point` is at least from anything painted.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int clearance(Point point) const {
    return distance(point) - reach();
  }

 private:
  [[nodiscard]] CUDAVISION_HOST_DEVICE int along(int x, int y) const {
    return static_cast<int>((std::int64_t{x} * direction.x + std::int64_t{y} * direction.y) >>
                            direction_bits);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int distance_from_segment(Point point) const {
    const int aside = along(point.y - from.y, from.x - point.x);
    const int beyond =
        larger(along(from.x - point.x, from.y - point.y), along(point.x - to.x, point.y - to.y));
    if (beyond <= 0) {
      return larger(aside, -aside);
    }
    // A lone square root is rounded alike everywhere.
    return static_cast<int>(
        sqrtf(static_cast<float>(std::int64_t{aside} * aside + std::int64_t{beyond} * beyond)));
  }
};

}  // namespace cudavision::draw
