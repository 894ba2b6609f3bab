// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudalabel
 * @title: cudalabel
 *
 * Finds, numbers and measures the connected bright regions of each frame. It can also part those
 * that touch, check them against limits, follow them from frame to frame, and count those that
 * cross a line.
 *
 * ```
 * gst-launch-1.0 videotestsrc pattern=ball ! cudalabel count-line="160,0,160,240" \
 *     location=ball.csv ! cudadraw ! autovideosink
 * ```
 */
#include "gst/base/element.h"
#include "gst/base/frame_clock.h"
#include "gst/base/warnings.h"
#include "gst/elements/count_parser.h"
#include "gst/elements/label_results.h"
#include "gst/properties/region.h"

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

enum Measure : unsigned { measure_shape = 1, measure_intensity = 2 };

GType measure_type() {
  return flags_type<Measure>(
      "GstCudaVisionLabelMeasure",
      {{Measure{}, "none", "The box, the area and the centroid alone"},
       {measure_shape, "shape", "Perimeter, ellipse, least rectangle, convex hull and holes"},
       {measure_intensity, "intensity", "Of the picture as it was before it became a mask"}});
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
    RegionPolygons region;
    RegionImage region_image;
    bool fill_holes = false;
    bool split = false;
    double split_depth = 1;
    bool exclude_border = false;
    unsigned measure = 0;
    double units_per_pixel = 1;
    Parsed<std::vector<Condition>> accept;
    bool track = false;
    double max_distance = 50;
    int max_gap = 5;
    Parsed<std::optional<count::Line>> count_line;
    guint64 crossings = 0;

    [[nodiscard]] bool tracks() const { return track || count_line.value; }

    [[nodiscard]] LabelTable table() const {
      return {.has_track_id = tracks(),
              .has_crossed = count_line.value.has_value(),
              .has_shape = (measure & measure_shape) != 0,
              .has_intensity = (measure & measure_intensity) != 0,
              .units_per_pixel = units_per_pixel,
              .accept = accept.value};
    }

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
          region_property(&Settings::region),
          region_image_property(&Settings::region_image),
          flag(&Settings::fill_holes, {"fill-holes", "Fill holes",
                                       "Background that a region encloses becomes part of it"}),
          flag(&Settings::split, {"split", "Split", "Part regions that touch, where they narrow"}),
          number(&Settings::split_depth, 0, G_MAXFLOAT,
                 {"split-depth", "Split depth",
                  "By how many pixels a part's radius must exceed that of the neck"}),
          flag(&Settings::exclude_border,
               {"exclude-border", "Exclude border",
                "Drop what touches the edge of the frame, the roi or the region"}),
          flag_set(&Settings::measure, measure_type(), {"measure", "Measure", "More columns"}),
          number(&Settings::units_per_pixel, 1e-30, 1e30,
                 {"units-per-pixel", "Units per pixel",
                  "What the lengths of measure=shape are multiplied by"}),
          list(&Settings::accept, parse_conditions, conditions_form,
               {"accept", "Accept",
                "Conditions that give a region 1 in the column ok, as \"length>40;holes=1\""}),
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
    Plan plan{.output = settings.output == LabelOutput::none ? passthrough : OutputSpec{}};
    if (settings.output == LabelOutput::labels) {
      plan.output.format = GST_VIDEO_FORMAT_RGBA;
    }
    plan.reads_original = settings.table().has_intensity;
    return plan;
  }

  static constexpr ResultKind kind = ResultKind::boxes;

  static std::vector<Column> columns(const Settings& settings) {
    return settings.table().columns();
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    const imgproc::Region region{
        frame.region(settings.roi),
        polygons_.mask(settings.region, settings.region_image, frame.size)};
    if (region != last_region_) {
      last_region_ = region;
      outside_.warn_if(region.pixel_count() == 0, frame,
                       region.roi.width == 0
                           ? "The roi is outside the frame, so nothing is found"
                           : "No pixel of the frame is inside the roi and the region, so nothing "
                             "is found");
    }
    resized_.check(frame, settings.tracks() ? "all tracks end" : nullptr);
    high_threshold_.check(frame, "threshold", settings.threshold);
    const LabelTable table = settings.table();
    const label::Findings findings = labeller_.label(
        frame.executor, frame.input, frame.output,
        {.roi = region.roi,
         .threshold = static_cast<unsigned>(frame.stored(settings.threshold)),
         .diagonals = settings.connectivity == Connectivity::eight,
         .area = {static_cast<unsigned>(settings.min_area),
                  settings.max_area > 0 ? static_cast<unsigned>(settings.max_area) : G_MAXUINT},
         .output = settings.output},
        {.region_mask = region.mask,
         .fills_holes = settings.fill_holes,
         .split_depth = settings.split ? std::optional<float>(settings.split_depth) : std::nullopt,
         .excludes_border = settings.exclude_border,
         .measures_shape = table.has_shape,
         .intensities = table.has_intensity ? &frame.original : nullptr});

    const std::optional<count::Line>& line = settings.count_line.value;
    std::vector<label::TrackedRegion> tracked;
    if (settings.tracks()) {
      tracked = tracking_.follow(findings.regions, region.roi, clock_.step_to(frame),
                                 {settings.max_distance, settings.max_gap}, line);
    } else {
      reset();
    }
    table.write(findings, tracked, results);
    if (line) {
      for (const label::TrackedRegion& one : tracked) {
        crossings_ += std::abs(one.crossed);
      }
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
  RegionCache polygons_;
  std::optional<imgproc::Region> last_region_;
  FrameClock clock_;
  guint64 crossings_ = 0;
  WarnOnce outside_;
  LevelWarning high_threshold_;
  ResizeWarning resized_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(label, cudavision::register_element<cudavision::Label>);
