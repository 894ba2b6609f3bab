// SPDX-License-Identifier: LGPL-2.1-or-later
// The template's mean over a square of any size and place, from a summed-area table.
#pragma once

#include <array>
#include <span>

#include "kernels/template_match/planes.h"
#include "kernels/template_match/pose/pose.h"
#include "kernels/template_match/template_match.h"

namespace cudavision::template_match {

/// Channels that a template lacks are 0.
using Color = std::array<double, max_channels>;

/// Points on the template, `pitch` apart, evenly about its centre.
struct Lattice {
  struct Node {
    int column;
    int row;
  };

  Point origin;
  double pitch = 1;
  std::vector<Node> nodes;
  int count = 0;  ///< Of the nodes, before they were thinned.

  [[nodiscard]] Point at(const Node& node) const {
    return {origin.x + pitch * node.column, origin.y + pitch * node.row};
  }
};

/// Points are offsets from the template's centre.
class BoxMeans {
 public:
  explicit BoxMeans(const Template& wanted);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] int channels() const { return channels_; }

  /// The share of a square that is opaque.
  [[nodiscard]] double opacity(Point centre, double side) const;

  /// Of the opaque part of a square, or the template's mean if there is none. A side counts as at
  /// least 1, at which this interpolates linearly.
  [[nodiscard]] Color mean(Point centre, double side) const;

  /// The points round which a square of `side` is opaque enough, thinned to at most `most`.
  [[nodiscard]] Lattice lattice(double pitch, double side, double lowest_opacity, int most) const;

 private:
  /// Of each channel less its mean, and last of the opacity.
  using Sums = std::array<double, max_channels + 1>;

  [[nodiscard]] Sums sums_over(Point centre, double side) const;

  Size size_;
  int channels_;
  std::vector<Sums> table_;
};

/// Of the channels, each less its mean.
double sum_of_squares(std::span<const Color> colors);

/// ZNCC, or 0 if either side is flat.
double agreement(std::span<const Color> first, std::span<const Color> second);

}  // namespace cudavision::template_match
