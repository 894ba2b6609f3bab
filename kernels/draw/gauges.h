// SPDX-License-Identifier: LGPL-2.1-or-later
// The gauges of an extensometer, and their strain over time.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kernels/core/geometry.h"

namespace cudavision::draw {

/// What is not known is NaN.
struct Gauge {
  std::string_view element;
  std::int64_t id = 0;
  Point from;
  Point to;
  double strain = NAN;
};

/// A history of any length, in a bounded number of spans of frames.
class Curve {
 public:
  static constexpr std::size_t max_spans = 256;

  /// Its extremes, so that a quick cycle shows as a band. NaN if the gauge was lost throughout.
  struct Span {
    double time;  ///< Of its last frame.
    double low;
    double high;
  };

  explicit Curve(const Gauge& gauge) : element_(gauge.element), id_(gauge.id) {}

  [[nodiscard]] bool is_of(const Gauge& gauge) const {
    return element_ == gauge.element && id_ == gauge.id;
  }
  [[nodiscard]] std::int64_t id() const { return id_; }
  [[nodiscard]] double start() const { return start_; }
  [[nodiscard]] std::span<const Span> spans() const { return spans_; }

  /// Starts afresh if time has gone back.
  void add(double time, double strain);

 private:
  std::string element_;
  std::int64_t id_;
  double start_ = 0;
  std::vector<Span> spans_;
  std::uint64_t frames_per_span_ = 1;
  std::uint64_t frames_in_last_ = 0;
};

struct GaugeCurves {
  static constexpr std::size_t max_curves = 8;

  std::vector<Curve> curves;
  bool is_in_seconds = true;  ///< Or else in frames.
  std::uint64_t frames = 0;

  /// Extends the curves of the first gauges, and ends all others. `seconds` may be NaN.
  void add(std::span<const Gauge> gauges, double seconds);
};

}  // namespace cudavision::draw
