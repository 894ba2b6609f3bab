// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudadraw
 * @title: cudadraw
 *
 * Draws the results that travel on a buffer: boxes with their ids, the regions of other plugins,
 * and the counting line with its total.
 *
 * ```
 * gst-launch-1.0 videotestsrc pattern=ball ! cudathreshold ! cudalabel ! cudadraw ! autovideosink
 * ```
 */
#include "kernels/draw/draw.h"

#include "gst/element.h"
#include "gst/elements/draw_results.h"
#include "gst/elements/elements.h"

namespace cudavision {
namespace {

enum class Backdrop { original, current };

GType backdrop_type() {
  return enum_type<Backdrop>(
      "GstCudaVisionDrawOn",
      {{Backdrop::original, "original", "The picture as it was before it became a mask"},
       {Backdrop::current, "current", "The picture that arrives"}});
}

struct Draw {
  static constexpr Identity identity{
      .name = "cudadraw",
      .type_name = "GstCudaVisionDraw",
      .long_name = "CUDA result overlay",
      .classification = "Filter/Editor/Video/Hardware",
      .description = "Draws the boxes, ids and counts that travel on a buffer",
  };

  struct Settings {
    Backdrop on = Backdrop::original;

    static Properties<Settings> properties() {
      return {choice(&Settings::on, backdrop_type(), {"on", "On", "Which picture to draw on"})};
    }
  };

  static Plan plan(const Settings& settings) {
    return {.on_original = settings.on == Backdrop::original};
  }

  void process(const Settings& /*settings*/, const Frame& frame) {
    collect_results(frame.buffer, frame.input, overlay);
    painter.paint(frame.executor, frame.input, frame.output, overlay);
  }

  draw::Overlay overlay;
  draw::Painter painter;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(cudadraw, cudavision::register_element<cudavision::Draw>);
