// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudatracker
 * @title: cudatracker
 *
 * Follows boxes from frame to frame by a correlation filter. It follows their size too, learns as
 * their look changes, and finds them again after they have been hidden.
 *
 * ```
 * gst-launch-1.0 videotestsrc pattern=ball ! cudatracker boxes="135,95,50,50" location=track.csv \
 *     ! cudadraw ! autovideosink
 * ```
 */
#include "kernels/tracker/tracker.h"

#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "gst/elements/tracker_parser.h"

namespace cudavision {
namespace {

using tracker::Method;
using tracker::Observation;
using tracker::State;

GType method_type() {
  return enum_type<Method>(
      "GstCudaVisionTrackerMethod",
      {{Method::dcf, "dcf", "A discriminative correlation filter on gradients and colour"},
       {Method::zncc, "zncc", "A template alone, for rigid things"}});
}

void warn_of_blank_boxes(const Frame& frame, const std::vector<Observation>& observations) {
  const auto first = std::ranges::find(observations, State::blank, &Observation::state);
  if (first == observations.end()) {
    return;
  }
  const auto others = std::ranges::count(observations, State::blank, &Observation::state) - 1;
  frame.warn("Box " + std::to_string(first - observations.begin() + 1) +
             " is flat or outside the frame, so it cannot be followed" +
             (others > 0 ? ", and nor can " + std::to_string(others) + " more" : ""));
}

class Tracker {
 public:
  static constexpr ElementMetadata metadata{
      .name = "cudatracker",
      .type_name = "GstCudaVisionTracker",
      .long_name = "CUDA box tracker",
      .classification = "Filter/Analyzer/Video/Hardware",
      .description = "Follows boxes by a correlation filter or a template",
  };

  struct Settings {
    Parsed<std::vector<Box>> boxes;
    Method method = Method::dcf;
    int search_radius = tracker::Parameters{}.search_radius;
    double learning_rate = tracker::Parameters{}.learning_rate;
    bool adapt_scale = tracker::Parameters{}.adapt_scale;
    double min_score = tracker::Parameters{}.min_score;

    static Properties properties() {
      return {
          repeatable(list(&Settings::boxes, parse_boxes, "\"x,y,w,h;...\"",
                          {"boxes", "Boxes",
                           "What to follow, as \"x,y,w,h;...\". Setting it starts afresh on the "
                           "next frame"})),
          number(&Settings::search_radius, 1, tracker::largest_radius,
                 {"search-radius", "Search radius",
                  "How far a box may move along each axis, in pixels a frame"}),
          number(&Settings::learning_rate, 0, 1,
                 {"learning-rate", "Learning rate",
                  "The share of each frame in what a box looks like (0 = the first frame alone)"}),
          flag(&Settings::adapt_scale,
               {"adapt-scale", "Adapt scale", "Let boxes grow and shrink with what they follow"}),
          number(&Settings::min_score, 0, 1,
                 {"min-score", "Minimum score", "A box that scores less is lost"}),
          choice(&Settings::method, method_type(),
                 {"method", "Method", "How boxes are followed. Changing it starts afresh"}),
      };
    }
  };

  static constexpr ResultKind kind = ResultKind::boxes;

  static std::vector<Column> columns(const Settings& /*settings*/) {
    using enum Column::Type;
    return {{"id", integer},  {"x", real},     {"y", real},       {"width", real},
            {"height", real}, {"score", real}, {"found", integer}};
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    no_boxes_.warn_if(settings.boxes.value.empty(), frame,
                      "There is nothing to follow: set boxes. To follow what a detector or "
                      "cudalabel finds, use cudacount");
    const std::vector<Observation> observations =
        revision_ == settings.boxes.revision && method_ == settings.method
            ? tracker_.follow(frame.executor, frame.input,
                              {settings.search_radius, settings.learning_rate, settings.adapt_scale,
                               settings.min_score})
            : start(settings, frame, results);

    Cells cells = results.set_rows(observations.size());
    for (int id = 0; const auto& [box, score, state] : observations) {
      cells.put(++id, box.x, box.y, box.width, box.height, score, state == State::found);
    }
  }

  void reset() { revision_.reset(); }

 private:
  std::vector<Observation> start(const Settings& settings, const Frame& frame, Results& results) {
    new_size_.check(
        frame, settings.boxes.value.empty() ? nullptr : "the boxes start afresh on this frame");
    std::vector<Observation> observations =
        tracker_.start(frame.executor, frame.input, settings.boxes.value, settings.method);
    warn_of_blank_boxes(frame, observations);
    revision_ = settings.boxes.revision;
    method_ = settings.method;
    results.restart_tracks();
    return observations;
  }

  tracker::Tracker tracker_;
  std::optional<unsigned> revision_;  ///< Of the boxes being followed.
  Method method_ = Method::dcf;
  ResizeWarning new_size_;
  WarnOnce no_boxes_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(tracker, cudavision::register_element<cudavision::Tracker>);
