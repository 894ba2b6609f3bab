// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudathreshold
 * @title: cudathreshold
 *
 * Makes a mask of what is brighter than a threshold: a given one, Otsu's for each frame, or the
 * mean of each pixel's surroundings.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudathreshold method=otsu ! autovideosink
 * ```
 */
#include "kernels/threshold/threshold.h"

#include "gst/base/element.h"
#include "gst/base/warnings.h"

namespace cudavision {
namespace {

using threshold::Method;

GType method_type() {
  return enum_type<Method>("GstCudaVisionThresholdMethod",
                           {{Method::fixed, "fixed", "The threshold property"},
                            {Method::otsu, "otsu", "Otsu's threshold for each frame"},
                            {Method::adaptive, "adaptive", "The local mean less the offset"}});
}

struct Threshold {
  static constexpr ElementMetadata metadata{
      .name = "cudathreshold",
      .type_name = "GstCudaVisionThreshold",
      .long_name = "CUDA threshold",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Makes a mask of what is brighter than a fixed, Otsu or adaptive threshold",
  };

  struct Settings {
    Method method = Method::fixed;
    double threshold = 127;
    bool invert = false;
    int window = 31;
    double offset = 5;

    static Properties properties() {
      return {
          choice(&Settings::method, method_type(),
                 {"method", "Method", "What each pixel is compared with"}),
          number(&Settings::threshold, 0, G_MAXUINT16,
                 {"threshold", "Threshold", "The level that a pixel must exceed (fixed)"}),
          flag(&Settings::invert, {"invert", "Invert", "Swap white and black"}),
          number(&Settings::window, 1, threshold::max_window,
                 {"window", "Window", "Side of the square whose mean is taken (adaptive)"}),
          number(&Settings::offset, -G_MAXUINT16, G_MAXUINT16,
                 {"offset", "Offset", "The level taken off that mean (adaptive)"}),
      };
    }
  };

  static Plan plan(const Settings& /*settings*/) { return {.output = mask_output}; }

  void process(const Settings& settings, const Frame& frame) {
    if (settings.method == Method::fixed) {
      high_threshold.check(frame, "threshold", settings.threshold);
    }
    threshold::binarize(frame.executor, frame.input, frame.output,
                        {.method = settings.method,
                         .threshold = frame.stored(settings.threshold),
                         .window = settings.window,
                         .offset = frame.stored(settings.offset),
                         .invert = settings.invert},
                        workspace);
  }

  threshold::Workspace workspace;
  LevelWarning high_threshold;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(threshold, cudavision::register_element<cudavision::Threshold>);
