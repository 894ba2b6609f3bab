// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudastabilize
 * @title: cudastabilize
 *
 * Measures how the camera moves, and takes out its shake or holds the first frame's view.
 *
 * ```
 * gst-launch-1.0 filesrc location=clip.mp4 ! decodebin ! cudastabilize zoom=1.1 ! autovideosink
 * ```
 */
#include "kernels/stabilize/stabilize.h"

#include <numbers>

#include "gst/base/element.h"
#include "gst/base/frame_clock.h"
#include "gst/base/warnings.h"
#include "kernels/stabilize/camera_path.h"
#include "kernels/warp/layout.h"
#include "kernels/warp/warp.h"

namespace cudavision {
namespace {

using stabilize::Model;
using stabilize::Pose;

enum class Mode { smooth, lock, measure };

GType mode_type() {
  return enum_type<Mode>("GstCudaVisionStabilizeMode",
                         {{Mode::smooth, "smooth", "Keep a pan, and take out the shake"},
                          {Mode::lock, "lock", "Hold the first frame's view"},
                          {Mode::measure, "measure", "Leave the picture"}});
}

GType model_type() {
  return enum_type<Model>("GstCudaVisionStabilizeModel",
                          {{Model::translation, "translation", "A shift"},
                           {Model::similarity, "similarity", "A shift, a turn and a scale"},
                           {Model::homography, "homography", "Any change of perspective"}});
}

class Stabilize {
 public:
  static constexpr ElementMetadata metadata{
      .name = "cudastabilize",
      .type_name = "GstCudaVisionStabilize",
      .long_name = "CUDA video stabilizer",
      .classification = "Filter/Effect/Analyzer/Video/Hardware",
      .description = "Measures how the camera moves, and steadies the picture",
      .has_reset_signal = true,
  };

  struct Settings {
    Mode mode = Mode::smooth;
    Model model = Model::similarity;
    int lookahead = 15;
    double smoothing = 0.5;
    double zoom = 1;

    static Properties properties() {
      return {
          choice(&Settings::mode, mode_type(), {"mode", "Mode", "What becomes of the picture"}),
          choice(&Settings::model, model_type(),
                 {"model", "Model", "The motion that is reported and taken out"}),
          number(
              &Settings::lookahead, 0, 120,
              {"lookahead", "Lookahead", "How many frames smooth holds back (0 for live video)"}),
          number(&Settings::smoothing, 0, stabilize::longest_smoothing,
                 {"smoothing", "Smoothing",
                  "The standard deviation, in seconds, of the window that smooths the path"}),
          number(&Settings::zoom, 0.25, 8,
                 {"zoom", "Zoom", "Magnifies about the centre, which hides the moving borders"}),
      };
    }
  };

  static constexpr ResultKind kind = ResultKind::motion;

  static std::vector<Column> columns(const Settings& /*settings*/) {
    using enum Column::Type;
    return {{"dx", real},    {"dy", real},         {"angle", real},
            {"scale", real}, {"inliers", integer}, {"found", integer}};
  }

  static Plan plan(const Settings& settings) {
    return {.output = settings.mode == Mode::measure ? passthrough : OutputSpec{},
            .lookahead = {.frames = settings.mode == Mode::smooth ? settings.lookahead : 0}};
  }

  void look_ahead(const Settings& settings, const Frame& frame) {
    resized_.check(frame, "the camera's path starts afresh");
    path_.push(estimator_.measure(frame.executor, frame.input, settings.model == Model::homography),
               clock_.step_to(frame).elapsed, frame.size);
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    if (path_.empty()) {
      look_ahead(settings, frame);
    }
    const stabilize::Motion motion = path_.motion();
    const Transform2d steadying =
        settings.mode == Mode::smooth
            ? path_.smoothing(settings.model, settings.smoothing, settings.lookahead)
            : path_.locking(settings.model);
    path_.pop();

    const auto step =
        (motion.found ? Pose::of(motion.step, frame.size) : Pose{}).as(settings.model).terms;
    results.set_rows(1).put(step[Pose::dx], step[Pose::dy],
                            step[Pose::radians] * 180 / std::numbers::pi,
                            std::exp(step[Pose::log_scale]), motion.inliers, motion.found);
    if (settings.mode != Mode::measure) {
      const Transform2d centre = warp::from_centre(frame.size);
      move(frame, centre * warp::similarity(0, settings.zoom) * centre.inverse() * steadying);
    }
  }

  /// Frames are left only if downstream refused them.
  void end_clip() {
    while (!path_.empty()) {
      path_.pop();
    }
  }

  void reset() {
    estimator_.reset();
    path_ = {};
    clock_ = {};
  }

 private:
  static void move(const Frame& frame, const Transform2d& transform) {
    frame.set_geometry(transform);
    // Linear interpolation would blur each frame by another amount, which flickers.
    warp::resample(frame.executor, frame.input, frame.output,
                   {.mapping = transform,
                    .interpolation = warp::Interpolation::catmull_rom,
                    .replicates = true,
                    .input_site = frame.input_site,
                    .output_site = frame.output_site});
  }

  stabilize::MotionEstimator estimator_;
  stabilize::CameraPath path_;
  FrameClock clock_;
  ResizeWarning resized_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(stabilize, cudavision::register_element<cudavision::Stabilize>);
