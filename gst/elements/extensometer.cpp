// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudaextensometer
 * @title: cudaextensometer
 *
 * A video extensometer: follows the two ends of each gauge on a specimen, and measures its length,
 * its extension and its engineering strain.
 *
 * ```
 * gst-launch-1.0 filesrc location=test.mp4 ! decodebin ! \
 *     cudaextensometer gauges=100,120,220,120 location=strain.csv ! cudadraw ! autovideosink
 * ```
 */
#include "kernels/extensometer/extensometer.h"

#include <algorithm>

#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "gst/elements/extensometer_parser.h"

namespace cudavision {
namespace {

using extensometer::Reading;

class Extensometer {
 public:
  static constexpr ElementMetadata metadata{
      .name = "cudaextensometer",
      .type_name = "GstCudaVisionExtensometer",
      .long_name = "CUDA video extensometer",
      .classification = "Filter/Analyzer/Video/Hardware",
      .description = "Measures the length and strain between pairs of points on a specimen",
      .has_reset_signal = true,
  };

  struct Settings {
    Parsed<std::vector<extensometer::Gauge>> gauges;
    int subset = 31;
    int search_radius = 15;
    double min_score = 0.8;
    double units_per_pixel = 1;

    static Properties properties() {
      return {
          list(&Settings::gauges, parse_gauges, "\"x1,y1,x2,y2;...\"",
               {"gauges", "Gauges", "The ends of each gauge, as \"x1,y1,x2,y2;...\""}),
          number(&Settings::subset, dic::smallest_subset, dic::largest_subset,
                 {"subset", "Subset", "The side of the square that is matched around each end"}),
          number(&Settings::search_radius, 0, dic::largest_radius,
                 {"search-radius", "Search radius",
                  "How far from its last position an end is first sought, in pixels along each "
                  "axis"}),
          number(&Settings::min_score, -1, 1,
                 {"min-score", "Minimum score", "An end that scores less is not found"}),
          number(&Settings::units_per_pixel, 1e-30, 1e30,
                 {"units-per-pixel", "Units per pixel",
                  "What length and extension are multiplied by"}),
      };
    }
  };

  static Plan plan(const Settings& settings) {
    dic::check_limits(2 * settings.gauges.value.size(), settings.subset, settings.search_radius,
                      "Lower those, or give fewer gauges");
    return {.output = passthrough};
  }

  static constexpr ResultKind kind = ResultKind::gauges;

  static std::vector<Column> columns(const Settings& /*settings*/) {
    using enum Column::Type;
    return {{"id", integer},     {"x1", real},     {"y1", real},
            {"x2", real},        {"y2", real},     {"length", real},
            {"extension", real}, {"strain", real}, {"found", integer}};
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    new_size_.check(frame, "this frame is the new reference, and strains start again from 0");
    dic::Method method;
    method.radius = settings.search_radius;
    method.min_score = static_cast<float>(settings.min_score);
    const std::vector<Reading> readings = extensometer_.measure(
        frame.executor, frame.input, settings.gauges.value, settings.subset, method);

    no_gauges_.warn_if(readings.empty(), frame,
                       "gauges is not set, so nothing is measured: give \"x1,y1,x2,y2\"");
    const auto unusable = std::ranges::find(readings, false, &Reading::is_usable);
    if (unusable_.arises(unusable != readings.end())) {
      frame.warn("An end of gauge " + std::to_string(unusable - readings.begin() + 1) +
                 " cannot be followed: in the first frame its subset is not wholly inside, or has "
                 "no pattern. Move it, or reset when the specimen is in view");
    }

    const double units = settings.units_per_pixel;
    Cells cells = results.set_rows(readings.size());
    for (int id = 1; const auto& [now, extension, strain, is_usable] : readings) {
      cells.put(id++, now.from.x, now.from.y, now.to.x, now.to.y, now.length() * units,
                extension * units, strain, !std::isnan(strain));
    }
    gst_structure_set(results.fields(), "subset", G_TYPE_INT, settings.subset, "units-per-pixel",
                      G_TYPE_DOUBLE, units, nullptr);
  }

  void reset() { extensometer_.reset(); }

 private:
  extensometer::Extensometer extensometer_;
  ResizeWarning new_size_;
  WarnOnce no_gauges_;
  WarnOnce unusable_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(extensometer,
                                   cudavision::register_element<cudavision::Extensometer>);
