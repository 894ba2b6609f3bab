// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <algorithm>

#include "kernels/draw/canvas.h"

namespace cudavision::draw {

/// Sizes grow with the frame, so that the overlay looks the same on one screen.
struct Style {
  explicit Style(const Image& picture)
      : image(picture), black(ink_for(picture, {})), white(ink_for(picture, {1, 1, 1})) {
    const double side = std::sqrt(static_cast<double>(image.width()) * image.height());
    radius = std::max(1.0, std::round(side / 800));
    rim = std::ceil(radius / 2);
    text_height = std::max(10.0, std::round(side / 72));
  }

  [[nodiscard]] bool is_grey() const { return image.channel_count == 1; }

  /// Grey video shows no colour, so it gets the most contrast instead.
  [[nodiscard]] Ink bright(const Color& color) const {
    return is_grey() ? white : ink_for(image, color);
  }

  /// Around what a black plate holds, and between the plate and the frame's edge.
  [[nodiscard]] double plate_margin() const { return std::round(0.7 * text_height); }

  [[nodiscard]] static Pen text_pen(const Ink& ink, double height) {
    return {.ink = ink, .radius = height / 13};
  }

  Image image;
  Ink black;
  Ink white;
  double radius;
  double rim;
  double text_height;
};

}  // namespace cudavision::draw
