// SPDX-License-Identifier: LGPL-2.1-or-later
// Speckle with a known deformation, and cudanormxcorr's table for it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "tests/check/support/harness.h"
#include "tests/check/support/results.h"

namespace cudavision::test::dic {

struct Vector {
  double x = 0;
  double y = 0;
};

/// An affine movement about `centre`.
struct Motion {
  Vector shift = {};
  double ux = 0;
  double uy = 0;
  double vx = 0;
  double vy = 0;
  Vector centre = {};

  static Motion turn(double degrees, Vector centre) {
    const double angle = degrees * std::numbers::pi / 180;
    return {{},    std::cos(angle) - 1, -std::sin(angle), std::sin(angle), std::cos(angle) - 1,
            centre};
  }

  [[nodiscard]] Vector displacement(double x, double y) const {
    return {shift.x + ux * (x - centre.x) + uy * (y - centre.y),
            shift.y + vx * (x - centre.x) + vy * (y - centre.y)};
  }

  /// Where the point that is now at (x, y) came from.
  [[nodiscard]] Vector source(double x, double y) const {
    const double dx = x - shift.x - centre.x;
    const double dy = y - shift.y - centre.y;
    const double area = (1 + ux) * (1 + vy) - uy * vx;
    return {centre.x + ((1 + vy) * dx - uy * dy) / area,
            centre.y + ((1 + ux) * dy - vx * dx) / area};
  }
};

/// A sum of waves, which has a value everywhere and so moves without interpolation.
class Speckle {
 public:
  explicit Speckle(unsigned seed = 1) {
    std::mt19937 random(seed);
    const auto fraction = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
    for (int n = 0; n < count; ++n) {
      const double frequency = 0.3 + 0.8 * fraction();
      const double direction = std::numbers::pi * (n + fraction()) / count;
      waves_[n] = {frequency * std::cos(direction), frequency * std::sin(direction),
                   2 * std::numbers::pi * fraction()};
    }
  }

  /// Nearly always from -1 to 1.
  double operator()(double x, double y) const {
    double sum = 0;
    for (const auto& [across, down, phase] : waves_) {
      sum += std::sin(static_cast<float>(across * x + down * y + phase));
    }
    return sum / (3 * std::sqrt(count));
  }

 private:
  static constexpr int count = 32;
  std::array<std::array<double, 3>, count> waves_{};
};

struct Camera {
  std::string format = "GRAY8";
  int width = 128;
  int height = 96;
  double brightness = 0.5;  ///< As shares of the format's range.
  double contrast = 0.5;

  /// `surface(x, y)` runs from -1 to 1.
  [[nodiscard]] Samples shoot(const auto& surface, const Motion& motion = {}) const {
    Samples picture(format, width, height);
    const double white = picture.max_value();
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const Vector from = motion.source(x, y);
        const double level = (brightness + contrast * surface(from.x, from.y)) * white;
        picture.components[0].at(x, y) =
            static_cast<int>(std::lround(std::clamp(level, 0.0, white)));
      }
    }
    if (GST_VIDEO_INFO_IS_RGB(&picture.info)) {
      picture.components[1] = picture.components[2] = picture.components[0];
    }
    return picture;
  }
};

struct Reading {
  double id, x, y, u, v, score, found, exx, eyy, exy;
};
using Readings = std::vector<Reading>;

/// A playing cudanormxcorr named `gauge`.
class Gauge : public Harness {
 public:
  explicit Gauge(const std::string& settings) : Harness("cudanormxcorr name=gauge " + settings) {}

  void set(const char* name, const char* value) const {
    gst_util_set_object_arg(G_OBJECT(element("gauge")), name, value);
  }

  /// Fails unless each row is consistent with its `found`.
  Readings measure(const Samples& picture) const {
    set_caps(picture.caps());
    Readings readings;
    for (const Row& r : rows_of(transform(tight_buffer(picture)))) {
      const Reading reading{r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7], r[8], r[9]};
      fail_unless(reading.id == static_cast<double>(readings.size() + 1));
      fail_unless(std::abs(reading.score) <= 1);
      fail_unless(reading.found == 1 ? std::isfinite(reading.u + reading.v)
                                     : reading.found == 0 && std::isnan(reading.u) &&
                                           std::isnan(reading.v) && std::isnan(reading.exx));
      readings.push_back(reading);
    }
    return readings;
  }
};

/// Fails unless there are points, and each was found where `motion` took it.
inline void expect_motion(const Readings& readings, const Motion& motion, double tolerance) {
  fail_if(readings.empty());
  for (const Reading& reading : readings) {
    const Vector truth = motion.displacement(reading.x, reading.y);
    fail_unless(
        std::abs(reading.u - truth.x) <= tolerance && std::abs(reading.v - truth.y) <= tolerance,
        "(%g, %g) moved by (%g, %g), not (%g, %g); score %g", reading.x, reading.y, truth.x,
        truth.y, reading.u, reading.v, reading.score);
  }
}

inline void expect_lost(const Readings& readings) {
  fail_if(readings.empty());
  for (const Reading& reading : readings) {
    fail_unless(reading.found == 0, "(%g, %g) was found at (%g, %g); score %g", reading.x,
                reading.y, reading.u, reading.v, reading.score);
  }
}

}  // namespace cudavision::test::dic
