// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudawarp
 * @title: cudawarp
 *
 * Turns the picture upright, corrects the lens and the perspective, rotates and resizes, all in one
 * resampling. Results and regions move along.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudawarp rotate=10 width=640 height=480 ! autovideosink
 * ```
 */
#include "kernels/warp/warp.h"

#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "gst/elements/warp_parser.h"
#include "gst/video/caps.h"

namespace cudavision {
namespace {

using warp::Interpolation;

GType interpolation_type() {
  return enum_type<Interpolation>(
      "GstCudaVisionWarpInterpolation",
      {{Interpolation::nearest, "nearest", "The nearest sample, for masks and labels"},
       {Interpolation::linear, "linear", "Bilinear"},
       {Interpolation::cubic, "cubic", "Bicubic, which is sharper"}});
}

struct Warp {
  static constexpr ElementMetadata metadata{
      .name = "cudawarp",
      .type_name = "GstCudaVisionWarp",
      .long_name = "CUDA warp",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Corrects the lens and the perspective, rotates and resizes",
  };

  struct Settings {
    Parsed<std::optional<warp::Camera>> camera;
    Parsed<warp::Distortion<double>> distortion;
    Parsed<std::optional<warp::Quad>> quad;
    Parsed<std::optional<Transform2d>> matrix;
    double rotate = 0;
    int width = 0;
    int height = 0;
    bool auto_orient = true;
    Interpolation interpolation = Interpolation::linear;
    double fill = 0;
    warp::Orientation tagged;

    static Properties properties() {
      return {
          list(
              &Settings::camera, parse_camera, {"\"fx,fy,cx,cy\"", ListForm::one_item},
              {"camera", "Camera", "The focal lengths and the axis in pixels, as \"fx,fy,cx,cy\""}),
          list(&Settings::distortion, parse_distortion,
               {"\"k1,k2,p1,p2,k3\", where k3 may be left out", ListForm::one_item},
               {"distortion", "Distortion",
                "The distortion to undo, as OpenCV's \"k1,k2,p1,p2[,k3]\""}),
          list(&Settings::quad, parse_quad, {"\"x,y,x,y,x,y,x,y\"", ListForm::one_item},
               {"quad", "Quad",
                "The points that become the output's corner pixels, clockwise from the top left, "
                "as \"x,y,x,y,x,y,x,y\""}),
          list(&Settings::matrix, parse_matrix, {"\"a,b,c,d,e,f,g,h,i\"", ListForm::one_item},
               {"matrix", "Matrix", "A homography from input to output: nine numbers by rows"}),
          number(&Settings::rotate, -1e6, 1e6,
                 {"rotate", "Rotate", "Degrees clockwise about the centre"}),
          number(&Settings::width, 0, max_frame_side,
                 {"width", "Width", "Width of the output (0 = the input's)"}),
          number(&Settings::height, 0, max_frame_side,
                 {"height", "Height", "Height of the output (0 = the input's)"}),
          flag(&Settings::auto_orient, {"auto-orient", "Auto-orient",
                                        "Apply the stream's orientation tag first, and clear it"}),
          choice(&Settings::interpolation, interpolation_type(),
                 {"interpolation", "Interpolation", "How values between samples are found"}),
          number(&Settings::fill, 0, G_MAXUINT16,
                 {"fill", "Fill", "The level of what lies outside the input"}),
      };
    }
  };

  static void orient(Settings& settings, warp::Orientation tagged) { settings.tagged = tagged; }
  static bool orients(const Settings& settings) { return settings.auto_orient; }
  static bool transposes(const Settings& settings) {
    return layout_of(settings).orientation.transposes();
  }
  static Size output_size(const Settings& settings) { return {settings.width, settings.height}; }

  static warp::Layout layout_of(const Settings& settings) {
    return {.orientation = settings.auto_orient ? settings.tagged : warp::Orientation{},
            .camera = settings.camera.value.value_or(warp::Camera{}),
            .distortion = settings.distortion.value,
            .quad = settings.quad.value,
            .matrix = settings.matrix.value,
            .degrees = settings.rotate};
  }

  static Plan plan(const Settings& settings) {
    if (settings.quad.value && settings.matrix.value) {
      throw Error(Error::Kind::settings, "Set either quad or matrix, not both");
    }
    if (!is_blank(settings.distortion.text) && !settings.camera.value) {
      throw Error(Error::Kind::settings, "distortion needs camera, as \"fx,fy,cx,cy\"");
    }
    return {.only_resizes = layout_of(settings).is_idle()};
  }

  void process(const Settings& settings, const Frame& frame) {
    high_fill.check(frame, "fill", settings.fill);
    if (frame.output.channel_count == 0) {
      return;
    }
    const warp::Layout layout = layout_of(settings);
    const warp::Mapping mapping = layout.mapping(frame.size, frame.output.size());
    frame.set_geometry(mapping);
    warp::resample(frame.executor, frame.input, frame.output,
                   {.mapping = mapping,
                    .interpolation = settings.interpolation,
                    .replicates = layout.covers(mapping, frame.size, frame.output.size()),
                    .fill = frame.stored(settings.fill, frame.output),
                    .input_site = frame.input_site,
                    .output_site = frame.output_site});
  }

  LevelWarning high_fill;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(warp, cudavision::register_element<cudavision::Warp>);
