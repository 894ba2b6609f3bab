// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string>

#include "tests/check/support/samples.h"

namespace cudavision::test {

/// A PNG file that lasts as long as this does.
class PngFile {
 public:
  /// The samples are GRAY8, GRAY16_BE, RGB or RGBA.
  explicit PngFile(const Samples& samples);
  ~PngFile();
  PngFile(const PngFile&) = delete;
  PngFile& operator=(const PngFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Replaces DOT_PNG in a description with a picture of one pixel, which fits any frame.
std::string with_dot_png(std::string description);

}  // namespace cudavision::test
