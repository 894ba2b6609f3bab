// SPDX-License-Identifier: LGPL-2.1-or-later
// Regions for the tests of elements that take them.
#pragma once

#include <optional>
#include <random>

#include "kernels/core/geometry.h"
#include "tests/check/support/png.h"

namespace cudavision::test {

/// In turn with the seed: a `roi`, a `region-image` of scattered pixels, or both.
class RandomRegion {
 public:
  RandomRegion(const Samples& frame, unsigned seed)
      : roi_{0, 0, frame.info.width, frame.info.height}, image_("GRAY8", roi_.width, roi_.height) {
    std::mt19937 random(seed);
    const auto margin = [&](int side) { return static_cast<int>(random() % (side / 3 + 1)); };
    if (seed % 3 != 1) {
      const int left = margin(roi_.width);
      const int top = margin(roi_.height);
      roi_ = {left, top, roi_.width - left - margin(roi_.width),
              roi_.height - top - margin(roi_.height)};
    }
    if (seed % 3 != 0) {
      for (int& value : image_.components[0].values) {
        value = random() % 3 == 0 ? 255 : 0;
      }
      file_.emplace(image_);
    }
  }

  [[nodiscard]] bool contains(int x, int y) const {
    return x >= roi_.x && x < roi_.x + roi_.width && y >= roi_.y && y < roi_.y + roi_.height &&
           (!file_ || image_.components[0].at(x, y) != 0);
  }

  [[nodiscard]] std::string settings() const {
    return "roi=" + roi_text() + (file_ ? " region-image=" + file_->path() : "");
  }

  void set_on(GstElement* element) const {
    g_object_set(element, "roi", roi_text().c_str(), "region-image",
                 file_ ? file_->path().c_str() : "", nullptr);
  }

 private:
  [[nodiscard]] std::string roi_text() const {
    return adopt(g_strdup_printf("%d,%d,%d,%d", roi_.x, roi_.y, roi_.width, roi_.height)).get();
  }

  Rect roi_;
  Samples image_;
  std::optional<PngFile> file_;
};

}  // namespace cudavision::test
