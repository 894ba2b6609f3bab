// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/extensometer/extensometer.h"

namespace cudavision::extensometer {

std::vector<Reading> Extensometer::measure(const Executor& executor, const Image& image,
                                           std::span<const Gauge> gauges, int subset,
                                           const dic::Method& method) {
  dic::Layout layout;
  layout.subset = subset;
  for (const Gauge& gauge : gauges) {
    layout.chosen.insert(layout.chosen.end(), {gauge.from, gauge.to});
  }
  std::span<const dic::Measurement> ends = solver_.measure(executor, image, layout, method);

  const auto moved = [](const Point& origin, const dic::Measurement& end) {
    return Point{origin.x + end.u, origin.y + end.v};
  };
  const auto is_usable = [](const dic::Measurement& end) {
    return end.found() || end.seen_in >= 0;
  };
  std::vector<Reading> readings;
  for (const Gauge& gauge : gauges) {
    const Gauge now{moved(gauge.from, ends[0]), moved(gauge.to, ends[1])};
    const double extension = now.length() - gauge.length();
    readings.push_back(
        {now, extension, extension / gauge.length(), is_usable(ends[0]) && is_usable(ends[1])});
    ends = ends.subspan(2);
  }
  return readings;
}

}  // namespace cudavision::extensometer
