// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/warp/layout.h"

#include <numbers>

#include "kernels/core/error.h"

namespace cudavision::warp {
namespace {

Transform2d scaling(double x, double y) { return {{x, 0, 0, 0, y, 0, 0, 0, 1}}; }

Size transposed(Size size) { return {size.height, size.width}; }

double cross(Point from, Point corner, Point to) {
  return (corner.x - from.x) * (to.y - corner.y) - (corner.y - from.y) * (to.x - corner.x);
}

/// From the unit square. See Heckbert, "Fundamentals of texture mapping and image warping", 1989.
Transform2d square_to(const Quad& quad) {
  const auto [a, b, c, d] = quad;
  const Point skew{a.x - b.x + c.x - d.x, a.y - b.y + c.y - d.y};
  const double area = (b.x - c.x) * (d.y - c.y) - (d.x - c.x) * (b.y - c.y);
  const double g = (skew.x * (d.y - c.y) - (d.x - c.x) * skew.y) / area;
  const double h = ((b.x - c.x) * skew.y - skew.x * (b.y - c.y)) / area;
  return {{b.x - a.x + g * b.x, d.x - a.x + h * d.x, a.x,  //
           b.y - a.y + g * b.y, d.y - a.y + h * d.y, a.y, g, h, 1}};
}

Transform2d rectifying(const Quad& quad, Size output) {
  // A single row or column shows the quad's middle.
  const auto span = [](int side) { return std::max(side - 1.0, 1.0); };
  return from_centre(output) * scaling(span(output.width), span(output.height)) *
         Transform2d::shift(-0.5, -0.5) * square_to(quad).inverse();
}

bool is_within(Point point, Size picture, double margin) {
  return point.x >= -margin && point.y >= -margin && point.x <= picture.width - 1 + margin &&
         point.y <= picture.height - 1 + margin;
}

Point centre_of(Size picture) { return from_centre(picture).apply({}); }

/// Any multiple of a matrix means the same. This one has its largest entry near 1, or is affine.
Transform2d normalised(Transform2d transform) {
  auto& m = transform.matrix;
  const double largest = std::abs(std::ranges::max(m, {}, [](double x) { return std::abs(x); }));
  const double divisor = m[6] == 0 && m[7] == 0 ? m[8] : largest;
  for (double& entry : m) {
    entry /= divisor;
  }
  return transform;
}

/// The multiple that has what the output shows, or else the input's centre, before its horizon.
Transform2d facing_forwards(const Transform2d& given, Size input, Size output) {
  Transform2d transform = normalised(given);
  const Point shown = transform.inverse().apply(centre_of(output));
  const Point point = is_within(shown, input, 0.5) ? shown : centre_of(input);
  auto& m = transform.matrix;
  if (m[6] * point.x + m[7] * point.y + m[8] < 0) {
    std::ranges::transform(m, m.begin(), std::negate{});
  }
  return transform;
}

/// The frame that is scaled to the output. It lies on its side if the picture and the output do.
Size canvas_of(Size picture, double degrees, Size output) {
  const bool is_on_its_side = std::abs(std::remainder(degrees, 180)) > 45;
  const bool changes_shape = (picture.width - picture.height) * (output.width - output.height) < 0;
  return is_on_its_side && changes_shape ? transposed(picture) : picture;
}

}  // namespace

void check_quad(const Quad& quad) {
  int clockwise = 0;
  for (std::size_t n = 0; n < quad.size(); ++n) {
    const Point from = quad[n];
    const Point corner = quad[(n + 1) % 4];
    const Point to = quad[(n + 2) % 4];
    const double turn = cross(from, corner, to);
    constexpr double least_sine = 1e-9;
    if (std::abs(turn) <= least_sine * std::hypot(corner.x - from.x, corner.y - from.y) *
                              std::hypot(to.x - corner.x, to.y - corner.y)) {
      throw Error(Error::Kind::settings, "three of its corners lie on a line");
    }
    clockwise += turn > 0 ? 1 : 0;
  }
  if (clockwise == 2) {
    throw Error(Error::Kind::settings,
                "its sides are crossed. Give the corners clockwise from the top left");
  }
  if (clockwise % 2 != 0) {
    throw Error(Error::Kind::settings, "it is not convex, so it is no view of a rectangle");
  }
}

void check_matrix(const Transform2d& matrix) {
  const Transform2d scaled = normalised(matrix);
  const auto [a, b, c, d, e, f, g, h, i] = scaled.matrix;
  // Beside its terms, so that neither the units nor rounding decide.
  double determinant = 0;
  double size = 0;
  for (const double term : {a * e * i, b * f * g, c * d * h, -c * e * g, -b * d * i, -a * f * h}) {
    determinant += term;
    size += std::abs(term);
  }
  constexpr double least_share = 1e-12;
  if (!scaled.inverse().is_finite() || std::abs(determinant) <= least_share * size) {
    throw Error(Error::Kind::settings, "it is singular, so it flattens the picture to a line");
  }
}

Transform2d similarity(double degrees, double scale) {
  const double radians = std::remainder(degrees, 360) * std::numbers::pi / 180;
  const bool is_quarter = std::remainder(degrees, 90) == 0;
  const double cosine = scale * (is_quarter ? std::round(std::cos(radians)) : std::cos(radians));
  const double sine = scale * (is_quarter ? std::round(std::sin(radians)) : std::sin(radians));
  return {{cosine, -sine, 0, sine, cosine, 0, 0, 0, 1}};
}

bool Layout::is_idle() const {
  return orientation == Orientation{} && distortion == Distortion<double>{} && !quad &&
         (!matrix || normalised(*matrix) == Transform2d{}) && std::remainder(degrees, 360) == 0;
}

Mapping Layout::mapping(Size input, Size output) const {
  const Size upright = orientation.transposes() ? transposed(input) : input;
  const Transform2d orient = from_centre(upright) * similarity(90.0 * orientation.quarter_turns) *
                             scaling(orientation.mirrors ? -1 : 1, 1) *
                             from_centre(input).inverse();
  Transform2d centred;
  if (quad || matrix) {
    centred = similarity(degrees) * from_centre(output).inverse() *
              facing_forwards(quad ? rectifying(*quad, output) : *matrix, upright, output);
  } else {
    const Size canvas = canvas_of(upright, degrees, output);
    centred = scaling(1.0 * output.width / canvas.width, 1.0 * output.height / canvas.height) *
              similarity(degrees) * from_centre(upright).inverse();
  }
  Mapping all(from_centre(output) * centred);
  if (distortion == Distortion<double>{}) {
    all.last = all.last * orient;
  } else {
    all.corrections.push_back({orient, camera, distortion});
  }
  return all;
}

bool Layout::covers(const Mapping& mapping, Size input, Size output) const {
  // With a matrix the rim fades as it does in OpenCV's warps, and without as in its resize.
  const double margin = (matrix ? 0 : 0.5) + 1e-6;
  const int pieces = mapping.corrections.empty() ? 1 : 8;
  const Point last{output.width - 1.0, output.height - 1.0};
  for (int n = 0; n <= pieces; ++n) {
    const Point along{last.x * n / pieces, last.y * n / pieces};
    for (const Point point :
         {Point{along.x, 0}, {along.x, last.y}, {0, along.y}, {last.x, along.y}}) {
      if (!is_within(mapping.source_of(point), input, margin)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace cudavision::warp
