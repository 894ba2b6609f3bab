// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudapad
 * @title: cudapad
 *
 * Places the frame on a canvas, cropping what does not fit and moving regions along. It can also
 * multiply the brightness, and change the depth of grey video.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudapad width=640 height=360 x=160 y=60 fill=16 ! autovideosink
 * ```
 */
#include "kernels/pad/pad.h"

#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "gst/video/caps.h"

namespace cudavision {
namespace {

std::string problem_with_depth(int depth) {
  return depth % 8 == 0 ? "" : "depth must be 0, 8 or 16, not " + std::to_string(depth);
}

struct Pad {
  static constexpr ElementMetadata metadata{
      .name = "cudapad",
      .type_name = "GstCudaVisionPad",
      .long_name = "CUDA pad and crop",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Places the frame on a canvas, with a gain and another depth of grey",
  };

  struct Settings {
    int width = 0;
    int height = 0;
    int x = 0;
    int y = 0;
    double fill = 0;
    double factor = 1;
    int depth = 0;

    static Properties properties() {
      return {
          number(&Settings::width, 0, max_frame_side,
                 {"width", "Width", "Width of the canvas (0 = the input's)"}),
          number(&Settings::height, 0, max_frame_side,
                 {"height", "Height", "Height of the canvas (0 = the input's)"}),
          number(&Settings::x, -pad::max_offset, pad::max_offset,
                 {"x", "X", "The canvas column of the frame's left edge (negative crops)"}),
          number(&Settings::y, -pad::max_offset, pad::max_offset,
                 {"y", "Y", "The canvas row of the frame's top edge (negative crops)"}),
          number(&Settings::fill, 0, G_MAXUINT16, {"fill", "Fill", "The level of the bare canvas"}),
          number(&Settings::factor, 0, pad::max_factor,
                 {"factor", "Factor", "Multiplies each stored grey, luma or RGB value"}),
          restricted(number(&Settings::depth, 0, 16,
                            {"depth", "Depth", "Bits of grey output: 8 or 16 (0 = the input's)"}),
                     problem_with_depth),
      };
    }
  };

  static Size output_size(const Settings& settings) { return {settings.width, settings.height}; }

  static Plan plan(const Settings& settings) { return {.output = {.grey_depth = settings.depth}}; }

  void process(const Settings& settings, const Frame& frame) {
    not_grey.warn_if(settings.depth != 0 && frame.input.channel_count > 1, frame,
                     "depth applies only to grey video, so this stream keeps its own.");
    high_fill.check(frame, "fill", settings.fill);
    frame.set_geometry(Transform2d::shift(settings.x, settings.y));
    pad::place(frame.executor, frame.input, frame.output,
               {.x = settings.x,
                .y = settings.y,
                .fill = frame.stored(settings.fill, frame.output),
                .factor = settings.factor});
  }

  WarnOnce not_grey;
  LevelWarning high_fill;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(pad, cudavision::register_element<cudavision::Pad>);
