// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns shapes and text, in pixels and anywhere, into primitives that lie near the picture.
#pragma once

#include <charconv>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/draw/primitive.h"

namespace cudavision::draw {

/// Each part runs from 0 to 1.
struct Color {
  float red = 0;
  float green = 0;
  float blue = 0;
};

Ink ink_for(const Image& image, const Color& color);

inline FixedPoint point_at(double x, double y) {
  return {rounded(x * subpixels), rounded(y * subpixels)};
}

/// The same in every locale. Empty if it is too long to show.
std::string number_text(double value, std::chars_format format, int precision);

struct Pen {
  Ink ink{};
  double radius = 0;  ///< Half a line's width.
  double rim = 0;     ///< The width of the black border.
};

/// Pixel centres lie at whole numbers, so an area of whole pixels has its edges at halves.
struct Area {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  /// False if either holds a NaN.
  [[nodiscard]] bool overlaps(const Area& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
  /// Edges included. False for a NaN.
  [[nodiscard]] bool contains(double x, double y) const {
    return left <= x && x <= right && top <= y && y <= bottom;
  }
  [[nodiscard]] Area grown(double by) const {
    return {left - by, top - by, right + by, bottom + by};
  }
};

struct Line {
  double from_x = 0;
  double from_y = 0;
  double to_x = 0;
  double to_y = 0;

  /// The part inside `area`. A line that is not finite has none.
  [[nodiscard]] std::optional<Line> clipped(const Area& area) const;
};

/// Later shapes cover earlier ones.
class Canvas {
 public:
  void clear(int width, int height);

  void fill(const Area& area, const Pen& pen) { add_area(Shape::rectangle, area, pen); }
  void outline(const Area& area, const Pen& pen) { add_area(Shape::outline, area, pen); }
  void line(const Line& line, const Pen& pen);
  /// With a dash at each end, and few enough that a long line costs little.
  void dashes(const Line& line, const Pen& pen);
  /// Lines with one rim around them all.
  void figure(std::initializer_list<Line> lines, const Pen& pen);

  /// `height` is that of a capital, between the centres of its strokes.
  void text(std::string_view text, double left, double top, double height, const Pen& pen);
  [[nodiscard]] static double text_width(std::string_view text, double height);

  [[nodiscard]] const Area& frame() const { return frame_; }
  [[nodiscard]] std::span<const Primitive> primitives() const { return primitives_; }

 private:
  void add_area(Shape shape, const Area& area, const Pen& pen);
  void add(const Primitive& blank, FixedPoint from, FixedPoint to);
  /// Nothing drawn beyond this shows.
  [[nodiscard]] Area surroundings(const Pen& pen) const;

  Area frame_;
  std::vector<Primitive> primitives_;
};

}  // namespace cudavision::draw
