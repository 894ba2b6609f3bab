// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/core/geometry.h"

namespace cudavision {

/// A projective map between two pictures, whose pixel centres lie at whole numbers.
struct Transform2d {
  /// By rows. It multiplies the column (x, y, 1).
  std::array<double, 9> matrix = {1, 0, 0, 0, 1, 0, 0, 0, 1};

  static Transform2d shift(double x, double y) { return {{1, 0, x, 0, 1, y, 0, 0, 1}}; }

  bool operator==(const Transform2d&) const = default;

  /// `first`, and then this.
  Transform2d operator*(const Transform2d& first) const {
    Transform2d product{{}};
    for (int i = 0; i < 9; ++i) {
      for (int k = 0; k < 3; ++k) {
        product.matrix[i] += matrix[i / 3 * 3 + k] * first.matrix[k * 3 + i % 3];
      }
    }
    return product;
  }

  /// Not finite if there is none.
  [[nodiscard]] Transform2d inverse() const {
    const auto [a, b, c, d, e, f, g, h, i] = matrix;
    Transform2d adjugate{{e * i - f * h, c * h - b * i, b * f - c * e,  //
                          f * g - d * i, a * i - c * g, c * d - a * f,  //
                          d * h - e * g, b * g - a * h, a * e - b * d}};
    const double determinant =
        a * adjugate.matrix[0] + b * adjugate.matrix[3] + c * adjugate.matrix[6];
    for (double& entry : adjugate.matrix) {
      entry /= determinant;
    }
    return adjugate;
  }

  [[nodiscard]] bool is_finite() const {
    return std::ranges::all_of(matrix, [](double entry) { return std::isfinite(entry); });
  }

  [[nodiscard]] bool is_affine() const {
    return matrix[6] == 0 && matrix[7] == 0 && matrix[8] == 1;
  }

  /// Whether it neither turns, mirrors nor shears.
  [[nodiscard]] bool is_shift_and_scale() const {
    return is_affine() && matrix[1] == 0 && matrix[3] == 0 && matrix[0] > 0 && matrix[4] > 0;
  }

  [[nodiscard]] Point apply(Point point) const {
    const auto row = [&](int i) {
      return matrix[i] * point.x + matrix[i + 1] * point.y + matrix[i + 2];
    };
    return is_affine() ? Point{row(0), row(3)} : Point{row(0) / row(6), row(3) / row(6)};
  }

  /// What becomes of the step from `origin` to `origin + step`.
  [[nodiscard]] Point apply_to_step(Point origin, Point step) const {
    if (is_affine()) {
      return {matrix[0] * step.x + matrix[1] * step.y, matrix[3] * step.x + matrix[4] * step.y};
    }
    const Point from = apply(origin);
    const Point to = apply({origin.x + step.x, origin.y + step.y});
    return {to.x - from.x, to.y - from.y};
  }

  /// The upright box round what becomes of `box`.
  [[nodiscard]] Box bounds(const Box& box) const {
    const Point corner{box.x - 0.5, box.y - 0.5};
    const Point first = apply(corner);
    if (is_shift_and_scale()) {
      return {first.x + 0.5, first.y + 0.5, box.width * matrix[0], box.height * matrix[4]};
    }
    const Point across = apply_to_step(corner, {box.width, 0});
    const Point down = apply_to_step(corner, {0, box.height});
    const Point both = apply_to_step(corner, {box.width, box.height});
    // With the far corner first, a missing value gives a missing box.
    const auto [left, right] = std::minmax({both.x, across.x, down.x, 0.0});
    const auto [top, bottom] = std::minmax({both.y, across.y, down.y, 0.0});
    return {first.x + left + 0.5, first.y + top + 0.5, right - left, bottom - top};
  }
};

}  // namespace cudavision
