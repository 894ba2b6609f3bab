// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/draw/gauges.h"

#include <algorithm>

namespace cudavision::draw {
namespace {

Curve::Span joined(const Curve::Span& earlier, const Curve::Span& later) {
  return {later.time, std::fmin(earlier.low, later.low), std::fmax(earlier.high, later.high)};
}

}  // namespace

void Curve::add(double time, double strain) {
  if (spans_.empty() || time < spans_.back().time) {
    spans_.clear();
    start_ = time;
    frames_in_last_ = frames_per_span_ = 1;
  }
  constexpr double largest = 1e30;
  strain = std::abs(strain) <= largest ? strain : NAN;
  if (frames_in_last_ < frames_per_span_) {
    spans_.back() = joined(spans_.back(), {time, strain, strain});
    ++frames_in_last_;
    return;
  }
  if (spans_.size() == max_spans) {
    for (std::size_t n = 0; n < max_spans / 2; ++n) {
      spans_[n] = joined(spans_[2 * n], spans_[2 * n + 1]);
    }
    spans_.resize(max_spans / 2);
    frames_per_span_ *= 2;
  }
  spans_.push_back({time, strain, strain});
  frames_in_last_ = 1;
}

void GaugeCurves::add(std::span<const Gauge> gauges, double seconds) {
  if (is_in_seconds != std::isfinite(seconds)) {
    *this = {{}, std::isfinite(seconds), 0};
  }
  std::vector<Curve> extended;
  for (const Gauge& gauge : gauges.first(std::min(gauges.size(), max_curves))) {
    const auto old =
        std::ranges::find_if(curves, [&](const Curve& one) { return one.is_of(gauge); });
    extended.push_back(old != curves.end() ? *old : Curve(gauge));
    extended.back().add(is_in_seconds ? seconds : static_cast<double>(frames), gauge.strain);
  }
  curves = std::move(extended);
  ++frames;
}

}  // namespace cudavision::draw
