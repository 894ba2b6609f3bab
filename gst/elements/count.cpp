// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudacount
 * @title: cudacount
 *
 * Links the boxes that travel on a buffer into tracks, and counts those that cross lines and stay
 * in zones. It never maps the picture.
 *
 * ```
 * gst-launch-1.0 videotestsrc pattern=ball ! cudalabel ! cudacount lines="160,0,160,240" \
 *     location=ball.csv ! cudadraw ! autovideosink
 * ```
 */
#include "kernels/count/count.h"

#include "gst/base/element.h"
#include "gst/base/frame_clock.h"
#include "gst/base/warnings.h"
#include "gst/elements/count_parser.h"
#include "gst/elements/count_results.h"
#include "gst/results/counts.h"

namespace cudavision {
namespace {

using count::Anchor;

GType anchor_type() {
  return enum_type<Anchor>("GstCudaVisionAnchor",
                           {{Anchor::centre, "center", "The middle of the box"},
                            {Anchor::bottom, "bottom", "The middle of its lowest row"}});
}

std::string text_of_total(const count::LineTotal& total) {
  return std::to_string(total.positive) + ',' + std::to_string(total.negative);
}

std::string text_of_occupancy(const unsigned& things) { return std::to_string(things); }

/// To a microsecond, without the noise of many additions.
double tidied(double seconds) { return std::rint(seconds * 1e6) / 1e6; }

class Count {
 public:
  static constexpr ElementMetadata metadata{
      .name = "cudacount",
      .type_name = "GstCudaVisionCount",
      .long_name = "Box linker and counter",
      .classification = "Filter/Analyzer/Video",
      .description = "Links boxes into tracks, and counts them at lines and in zones",
      .has_reset_signal = true,
  };

  struct Settings {
    Source source;
    Parsed<std::vector<count::Line>> lines;
    Parsed<std::vector<count::Zone>> zones;
    Anchor anchor = Anchor::centre;
    int min_age = 3;
    double max_gap = 1;
    double min_confidence = 0.7;
    std::vector<count::LineTotal> totals;
    std::vector<unsigned> occupancy;

    static Properties properties() {
      return {
          source_property(&Settings::source),
          list(&Settings::lines, parse_lines, "\"x1,y1,x2,y2;...\"",
               {"lines", "Lines", "The segments at which to count, as \"x1,y1,x2,y2;...\""}),
          list(&Settings::zones, parse_zones, {"\"x,y,x,y,x,y,...;...\"", ListForm::polygons},
               {"zones", "Zones", "The polygons in which to count, as \"x,y,x,y,x,y,...;...\""}),
          choice(&Settings::anchor, anchor_type(),
                 {"anchor", "Anchor", "The point of a box that crosses lines and lies in zones"}),
          number(&Settings::min_age, 1, 1000,
                 {"min-age", "Minimum age", "The sighting from which a track has rows"}),
          number(&Settings::max_gap, 0, 3600,
                 {"max-gap", "Maximum gap", "For how many seconds a track may go unseen"}),
          number(&Settings::min_confidence, 0, 1,
                 {"min-confidence", "Minimum confidence", "What a box needs to start a track"}),
          list_readout<text_of_total>(
              &Settings::totals,
              {"totals", "Totals", "Each line's crossings, as \"positive,negative;...\""}),
          list_readout<text_of_occupancy>(
              &Settings::occupancy,
              {"occupancy", "Occupancy", "How many are in each zone, as \"count;...\""}),
      };
    }
  };

  static Plan plan(const Settings& /*settings*/) {
    return {.output = passthrough, .reads_picture = false};
  }

  static constexpr ResultKind kind = ResultKind::boxes;

  static std::vector<Column> columns(const Settings& /*settings*/) {
    using enum Column::Type;
    return {{"track_id", integer}, {"x", real},          {"y", real},       {"width", real},
            {"height", real},      {"vx", real},         {"vy", real},      {"age", real},
            {"line", integer},     {"crossed", integer}, {"zone", integer}, {"dwell", real}};
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    resized_.check(frame, "all tracks end");
    boxes_.read(frame, settings.source.value, settings.min_confidence);
    const std::span<const count::Observation> things =
        counter_.count(boxes_.detections(), clock_.step_to(frame),
                       {.link = {.bounds = {0, 0, 1.0 * frame.size.width, 1.0 * frame.size.height},
                                 .max_gap = settings.max_gap,
                                 .min_confidence = settings.min_confidence},
                        .lines = settings.lines.value,
                        .zones = settings.zones.value,
                        .anchor = settings.anchor,
                        .min_sightings = settings.min_age});

    Cells cells = results.set_rows(things.size());
    results.origins.reserve(things.size());
    for (const auto& [id, detection, box, velocity, age, crossing, zone, dwell] : things) {
      cells.put(id, box.x, box.y, box.width, box.height, velocity.x, velocity.y, tidied(age),
                crossing.line + 1, crossing.direction, zone + 1, tidied(dwell));
      results.origins.push_back({boxes_.entry_of(detection), age});
    }
    totals_.resize(settings.lines.value.size());
    for (std::size_t n = 0; n < totals_.size(); ++n) {
      totals_[n].positive += counter_.crossings()[n].positive;
      totals_[n].negative += counter_.crossings()[n].negative;
    }
    occupancy_.assign(counter_.occupancy().begin(), counter_.occupancy().end());
    write_counts(results.fields(), settings.lines.value, totals_, settings.zones.value, occupancy_);
    gst_structure_set(results.fields(), "source", G_TYPE_STRING, boxes_.name().c_str(), nullptr);
  }

  void end_stream(const Frame& none) { boxes_.warn_if_unused(none); }

  void reset() {
    counter_ = {};
    clock_ = {};
  }

  void publish(Settings& settings) const {
    settings.totals = totals_;
    settings.occupancy = occupancy_;
  }

  void resume(const Settings& published) {
    totals_ = published.totals;
    totals_.resize(published.lines.value.size());
    occupancy_ = published.occupancy;
    occupancy_.resize(published.zones.value.size());
  }

  static void clear(Settings& published) {
    std::ranges::fill(published.totals, count::LineTotal{});
    std::ranges::fill(published.occupancy, 0);
  }

 private:
  BoxSource boxes_;
  FrameClock clock_;
  count::Counter counter_;
  std::vector<count::LineTotal> totals_;
  std::vector<unsigned> occupancy_;
  ResizeWarning resized_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(count, cudavision::register_element<cudavision::Count>);
