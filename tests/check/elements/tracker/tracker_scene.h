// SPDX-License-Identifier: LGPL-2.1-or-later
// Generated scenes for cudatracker, whose true boxes are known.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/check/support/harness.h"
#include "tests/check/support/results.h"

namespace cudavision::test {

/// A square of random levels from 0 to 1.
class Grain {
 public:
  Grain(int side, unsigned seed) : side_(side), levels_(static_cast<std::size_t>(side) * side) {
    std::mt19937 random(seed);
    std::ranges::generate(levels_, [&] { return static_cast<double>(random() % 256) / 255; });
  }

  /// Interpolated at a place from (0, 0) to (1, 1).
  [[nodiscard]] double at(double u, double v) const {
    const double x = std::clamp(u * side_ - 0.5, 0.0, side_ - 1.0);
    const double y = std::clamp(v * side_ - 0.5, 0.0, side_ - 1.0);
    const int left = std::min(static_cast<int>(x), side_ - 2);
    const int top = std::min(static_cast<int>(y), side_ - 2);
    const auto along = [&](int row) {
      return std::lerp(levels_[row * side_ + left], levels_[row * side_ + left + 1], x - left);
    };
    return std::lerp(along(top), along(top + 1), y - top);
  }

 private:
  int side_;
  std::vector<double> levels_;
};

struct Box {
  double x;
  double y;
  double width;
  double height;
};

/// A picture in levels from 0 to 1, mid-grey at first.
class Backdrop {
 public:
  Backdrop(int width, int height)
      : width_(width), height_(height), levels_(static_cast<std::size_t>(width) * height, 0.5) {}

  Backdrop& paint(const Grain& grain, const Box& box, double opacity = 1) {
    const auto cover = [](int pixel, double from, double size) {
      return std::min(pixel + 1.0, from + size) - std::max<double>(pixel, from);
    };
    for (int y = std::max(static_cast<int>(box.y), 0);
         y < std::min<double>(box.y + box.height, height_); ++y) {
      for (int x = std::max(static_cast<int>(box.x), 0);
           x < std::min<double>(box.x + box.width, width_); ++x) {
        double& level = levels_[y * width_ + x];
        level = std::lerp(level,
                          grain.at((x + 0.5 - box.x) / box.width, (y + 0.5 - box.y) / box.height),
                          opacity * cover(x, box.x, box.width) * cover(y, box.y, box.height));
      }
    }
    return *this;
  }

  Backdrop& fill(const Grain& grain) { return paint(grain, {0, 0, 1.0 * width_, 1.0 * height_}); }

  /// Grey, with level 0 at `dark` and level 1 at `bright`, as shares of the format's range.
  [[nodiscard]] Samples samples(const std::string& format = "GRAY8", double dark = 0,
                                double bright = 1) const {
    Samples picture(format, width_, height_);
    for (int c = 0; c < (GST_VIDEO_INFO_IS_RGB(&picture.info) ? 3 : 1); ++c) {
      std::ranges::transform(levels_, picture.components[c].values.begin(), [&](double level) {
        return static_cast<int>(std::lround(std::lerp(dark, bright, level) * picture.max_value()));
      });
    }
    return picture;
  }

 private:
  int width_;
  int height_;
  std::vector<double> levels_;
};

struct Seen {
  Box box;
  double score;
  bool found;
};

/// The runs of a loop test take the methods in turn.
inline constexpr int methods = 2;
inline constexpr int dcf = 0;
inline constexpr int zncc = 1;

class Watcher : public Harness {
 public:
  Watcher(int run, const std::string& settings)
      : Harness("cudatracker name=tracker " + settings +
                (run % methods == zncc ? " method=zncc" : "")) {}

  std::vector<Row> table(const Samples& picture) {
    if (!gst_video_info_is_equal(&picture.info, &info_)) {
      info_ = picture.info;
      set_caps(picture.caps());
    }
    return rows_of(transform(tight_buffer(picture)));
  }

  /// The first box.
  Seen see(const Samples& picture) { return seen_in(table(picture).at(0)); }
  Seen see(const Backdrop& scene) { return see(scene.samples()); }

  void set_boxes(const char* boxes) const {
    g_object_set(element("tracker"), "boxes", boxes, nullptr);
  }

  static Seen seen_in(const Row& row) {
    return {{row.at(1), row.at(2), row.at(3), row.at(4)}, row.at(5), row.at(6) == 1};
  }

 private:
  GstVideoInfo info_ = Samples("GRAY16_BE", 1, 1).info;
};

inline double largest_error(const Box& one, const Box& other) {
  return std::max({std::abs(one.x - other.x), std::abs(one.y - other.y),
                   std::abs(one.width - other.width), std::abs(one.height - other.height)});
}

inline void expect_at(const Seen& seen, const Box& truth, double tolerance) {
  const Box& box = seen.box;
  fail_unless(seen.found && largest_error(box, truth) <= tolerance,
              "%g,%g,%g,%g (found %d, score %g) is not %g,%g,%g,%g", box.x, box.y, box.width,
              box.height, seen.found, seen.score, truth.x, truth.y, truth.width, truth.height);
}

}  // namespace cudavision::test
