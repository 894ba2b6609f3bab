// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/core/image.h"

namespace cudavision {

/// A picture file, decoded by GraphicsMagick, and turned as a viewer shows it.
class ImageFile {
 public:
  /// Throws an Error that names the file and the cause, in words that can follow a colon.
  explicit ImageFile(const std::string& path);

  [[nodiscard]] int width() const { return size_.width; }
  [[nodiscard]] int height() const { return size_.height; }

  /// Whether a pixel is at least half opaque.
  [[nodiscard]] bool is_opaque(int x, int y) const { return at(x, y).alpha > full / 2; }

  /// Whether it is brighter than half.
  [[nodiscard]] bool is_bright(int x, int y) const {
    return intensity_of(at(x, y).red, at(x, y).green, at(x, y).blue) > full / 2;
  }

  /// The intensity that a pixel would have in the format and colorimetry of `stream`.
  [[nodiscard]] unsigned intensity_in(const Image& stream, int x, int y) const;

  /// Its red, green and blue, each from the black to the white of `stream`.
  [[nodiscard]] std::array<double, 3> color_in(const Image& stream, int x, int y) const;

 private:
  static constexpr int full = UINT16_MAX;

  struct Pixel {
    std::uint16_t red;
    std::uint16_t green;
    std::uint16_t blue;
    std::uint16_t alpha;
  };

  void read(const std::string& path);

  [[nodiscard]] const Pixel& at(int x, int y) const {
    return pixels_[static_cast<std::size_t>(y) * size_.width + x];
  }

  Size size_;
  std::vector<Pixel> pixels_;
};

}  // namespace cudavision
