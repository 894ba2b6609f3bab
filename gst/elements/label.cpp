// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudalabel
 * @title: cudalabel
 *
 * Finds, numbers and measures the connected bright regions of each frame. It can also follow them
 * from frame to frame, and count those that cross a line.
 *
 * ```
 * gst-launch-1.0 videotestsrc pattern=ball ! cudalabel count-line="160,0,160,240" \
 *     location=ball.csv ! cudadraw ! autovideosink
 * ```
 */
#include "kernels/label/label.h"

#include "gst/base/element.h"
#include "gst/base/frame_clock.h"
#include "gst/base/warnings.h"
#include "gst/elements/count_parser.h"
#include "kernels/label/tracking.h"

namespace cudavision {
namespace {

using label::LabelOutput;

enum class Connectivity { four = 4, eight = 8 };

GType connectivity_type() {
  return enum_type<Connectivity>(
      "GstCudaVisionConnectivity",
      {{Connectivity::four, "4", "Pixels that share a side"},
       {Connectivity::eight, "8", "Pixels that share a side or a corner"}});
}

GType output_type() {
  return enum_type<LabelOutput>(
      "GstCudaVisionLabelOutput",
      {{LabelOutput::none, "input", "The input, unchanged"},
       {LabelOutput::colors, "colors", "Each region in a colour, on black"},
       {LabelOutput::labels, "labels", "RGBA whose four bytes are the little-endian id"}});
}

class Label {
 public:
  static constexpr ElementMetadata metadata{
      .name = "cudalabel",
      .type_name = "GstCudaVisionLabel",
      .long_name = "CUDA region labeller",
      .classification = "Filter/Analyzer/Video/Hardware",
      .description = "Numbers, measures, follows and counts connected regions",
  };

  struct Settings {
    Connectivity connectivity = Connectivity::eight;
    double threshold = 127;
    int min_area = 1;
    int max_area = 0;
    LabelOutput output = LabelOutput::none;
    Roi roi;
    bool track = false;
    double max_distance = 50;
    int max_gap = 5;
    Parsed<std::optional<count::Line>> count_line;
    guint64 crossings = 0;

    [[nodiscard]] bool tracks() const { return track || count_line.value; }

    static Properties properties() {
      return {
          choice(&Settings::connectivity, connectivity_type(),
                 {"connectivity", "Connectivity", "Which neighbours belong to one region"}),
          number(&Settings::threshold, 0, G_MAXUINT16,
                 {"threshold", "Threshold", "Foreground is an intensity above this level"}),
          number(&Settings::min_area, 0, G_MAXINT,
                 {"min-area", "Minimum area", "Regions of fewer pixels are dropped"}),
          number(&Settings::max_area, 0, G_MAXINT,
                 {"max-area", "Maximum area", "Regions of more pixels are dropped (0 = none are)"}),
          choice(&Settings::output, output_type(), {"output", "Output", "The picture to pass on"}),
          roi_property(&Settings::roi),
          flag(&Settings::track,
               {"track", "Track", "Give each region a track_id that it keeps while it moves"}),
          number(&Settings::max_distance, 0, G_MAXDOUBLE,
                 {"max-distance", "Maximum distance",
                  "How far a tracked region may move, in pixels a frame"}),
          number(&Settings::max_gap, 0, label::longest_gap,
                 {"max-gap", "Maximum gap", "For how many frames a tracked region may go unseen"}),
          list(&Settings::count_line, parse_count_line, "\"x1,y1,x2,y2\"",
               {"count-line", "Counting line",
                "Track regions and count those that cross this segment, as \"x1,y1,x2,y2\""}),
          readout(&Settings::crossings,
                  {"crossings", "Crossings", "How many have crossed the line, in both directions"}),
      };
    }
  };

  static Plan plan(const Settings& settings) {
    if (settings.max_area > 0 && settings.max_area < settings.min_area) {
      throw Error(Error::Kind::settings, "max-area (" + std::to_string(settings.max_area) +
                                             ") is below min-area (" +
                                             std::to_string(settings.min_area) + ")");
    }
    if (settings.output == LabelOutput::labels) {
      return {.output = {.format = GST_VIDEO_FORMAT_RGBA}};
    }
    return {.output = settings.output == LabelOutput::none ? passthrough : OutputSpec{}};
  }

  static constexpr ResultKind kind = ResultKind::boxes;

  static std::vector<Column> columns(const Settings& settings) {
    using enum Column::Type;
    std::vector<Column> all{{"id", integer},    {"x", integer},      {"y", integer},
                            {"width", integer}, {"height", integer}, {"area", integer},
                            {"cx", real},       {"cy", real},        {"border", integer}};
    if (settings.tracks()) {
      all.push_back({"track_id", integer});
    }
    if (settings.count_line.value) {
      all.push_back({"crossed", integer});
    }
    return all;
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    const Rect roi = frame.region(settings.roi);
    outside_.warn_if(roi.width == 0, frame, "The roi is outside the frame, so nothing is found");
    resized_.check(frame, settings.tracks() ? "all tracks end" : nullptr);
    high_threshold_.check(frame, "threshold", settings.threshold);
    const std::span<const label::Region> regions = labeller_.label(
        frame.executor, frame.input, frame.output,
        {.roi = roi,
         .threshold = static_cast<unsigned>(frame.stored(settings.threshold)),
         .diagonals = settings.connectivity == Connectivity::eight,
         .area = {static_cast<unsigned>(settings.min_area),
                  settings.max_area > 0 ? static_cast<unsigned>(settings.max_area) : G_MAXUINT},
         .output = settings.output});

    const std::optional<count::Line>& line = settings.count_line.value;
    std::vector<label::TrackedRegion> tracked;
    if (settings.tracks()) {
      tracked = tracking_.follow(regions, roi, clock_.step_to(frame),
                                 {settings.max_distance, settings.max_gap}, line);
    } else {
      reset();
    }

    Cells cells = results.set_rows(regions.size());
    for (std::size_t n = 0; n < regions.size(); ++n) {
      const Rect box = regions[n].box();
      const Point centroid = regions[n].centroid();
      cells.put(n + 1, box.x, box.y, box.width, box.height, regions[n].area, centroid.x, centroid.y,
                regions[n].touches_edge_of(roi));
      if (settings.tracks()) {
        cells.put(tracked[n].track_id);
      }
      if (line) {
        cells.put(tracked[n].crossed);
        crossings_ += std::abs(tracked[n].crossed);
      }
    }
    if (line) {
      CountedLine{line->from, line->to, crossings_}.write_to(results.fields());
    }
  }

  void reset() {
    tracking_ = {};
    clock_ = {};
  }

  void publish(Settings& settings) const { settings.crossings = crossings_; }

 private:
  label::Labeller labeller_;
  label::Tracking tracking_;
  FrameClock clock_;
  guint64 crossings_ = 0;
  WarnOnce outside_;
  LevelWarning high_threshold_;
  ResizeWarning resized_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(label, cudavision::register_element<cudavision::Label>);
