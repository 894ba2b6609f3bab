// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudameanshift
 * @title: cudameanshift
 *
 * Flattens colours and keeps edges: each pixel moves to the mean of the like pixels around it,
 * again and again, and takes the colour where it comes to rest.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudameanshift radius=8 ! autovideosink
 * ```
 */
#include "kernels/meanshift/meanshift.h"

#include "gst/base/element.h"

namespace cudavision {
namespace {

struct MeanShift {
  static constexpr ElementMetadata metadata{
      .name = "cudameanshift",
      .type_name = "GstCudaVisionMeanShift",
      .long_name = "CUDA mean shift filter",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Flattens colours and keeps edges, by mean shift",
  };

  struct Settings {
    int radius = 5;
    double sigma_color = 30;
    int iterations = 5;

    static Properties properties() {
      return {
          number(&Settings::radius, 0, meanshift::max_radius,
                 {"radius", "Radius", "Radius of the square window"}),
          number(&Settings::sigma_color, 0, G_MAXDOUBLE,
                 {"sigma-color", "Sigma color",
                  "The largest colour distance that is smoothed, as a level"}),
          number(&Settings::iterations, 0, meanshift::max_iterations,
                 {"iterations", "Iterations", "How many times a pixel moves at most"}),
      };
    }
  };

  void process(const Settings& settings, const Frame& frame) {
    meanshift::filter(frame.executor, frame.input, frame.output,
                      {.radius = settings.radius,
                       .sigma_color = frame.stored(settings.sigma_color),
                       .iterations = settings.iterations},
                      scratch);
  }

  Scratch scratch;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(meanshift, cudavision::register_element<cudavision::MeanShift>);
