// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudabackground
 * @title: cudabackground
 *
 * Learns what a fixed camera usually sees, as a mixture of Gaussians for each pixel, and makes a
 * mask of the rest.
 *
 * ```
 * gst-launch-1.0 videotestsrc pattern=ball ! cudabackground ! autovideosink
 * ```
 */
#include "kernels/background/background.h"

#include "gst/base/element.h"
#include "gst/base/warnings.h"

namespace cudavision {
namespace {

struct Background {
  static constexpr ElementMetadata metadata{
      .name = "cudabackground",
      .type_name = "GstCudaVisionBackground",
      .long_name = "CUDA background subtraction",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Makes a mask of what moves before a fixed camera",
  };

  struct Settings {
    int history = 500;
    double variance_threshold = 16;

    static Properties properties() {
      return {
          number(&Settings::history, 1, G_MAXINT,
                 {"history", "History", "About how many frames the model remembers"}),
          number(&Settings::variance_threshold, 0, G_MAXFLOAT,
                 {"variance-threshold", "Variance threshold",
                  "The squared distance from the background, in variances, that counts as moving"}),
      };
    }
  };

  static Plan plan(const Settings& /*settings*/) { return {.output = mask_output}; }

  void process(const Settings& settings, const Frame& frame) {
    resized.check(frame, "the model starts afresh");
    model.subtract(
        frame.executor, frame.input, frame.output,
        {.history = settings.history, .variance_threshold = settings.variance_threshold});
  }

  void reset() { model.reset(); }

  background::Model model;
  ResizeWarning resized;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(background,
                                   cudavision::register_element<cudavision::Background>);
