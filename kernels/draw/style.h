// SPDX-License-Identifier: LGPL-2.1-or-later
// The sizes and inks that suit a picture.
#pragma once

#include <array>

#include "kernels/draw/canvas.h"

namespace cudavision::draw {

inline constexpr int palette_size = 256;

/// Sizes grow with the frame, so that the overlay looks the same on one screen.
struct Style {
  explicit Style(const Image& picture);

  /// Whether `picture` would give the same style.
  [[nodiscard]] bool suits(const Image& picture) const;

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

  Image image;  ///< For its format and size. Its pixels may be gone.
  Ink black;
  Ink white;
  double radius;
  double rim;
  double text_height;
  /// From the low end of a range to the high end, ever lighter.
  std::array<Ink, palette_size> palette;
};

}  // namespace cudavision::draw
