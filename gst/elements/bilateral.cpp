// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudabilateral
 * @title: cudabilateral
 *
 * Removes noise and keeps edges: each sample becomes the mean of its neighbours, weighted by how
 * near and how alike they are.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudabilateral sigma-color=40 ! autovideosink
 * ```
 */
#include "kernels/bilateral/bilateral.h"

#include "gst/base/element.h"

namespace cudavision {
namespace {

struct Bilateral {
  static constexpr ElementMetadata metadata{
      .name = "cudabilateral",
      .type_name = "GstCudaVisionBilateral",
      .long_name = "CUDA bilateral filter",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Removes noise and keeps edges, with the exact bilateral filter",
  };

  struct Settings {
    double sigma_space = 3;
    double sigma_color = 25;
    double sigma_chroma = -1;
    int radius = 0;

    static Properties properties() {
      return {
          number(&Settings::sigma_space, 0, G_MAXDOUBLE,
                 {"sigma-space", "Sigma space", "How far the smoothing reaches, in pixels"}),
          number(&Settings::sigma_color, 0, G_MAXDOUBLE,
                 {"sigma-color", "Sigma color", "How large a difference is smoothed, as a level"}),
          number(&Settings::sigma_chroma, -1, G_MAXDOUBLE,
                 {"sigma-chroma", "Sigma chroma",
                  "The same for the chroma of YUV (-1 = as sigma-color)"}),
          number(&Settings::radius, 0, bilateral::max_radius,
                 {"radius", "Radius", "Radius of the square window (0 = 1.5 x sigma-space)"}),
      };
    }
  };

  static void process(const Settings& settings, const Frame& frame) {
    const double sigma_chroma =
        settings.sigma_chroma < 0 ? settings.sigma_color : settings.sigma_chroma;
    bilateral::filter(frame.executor, frame.input, frame.output,
                      {.sigma_space = settings.sigma_space,
                       .sigma_color = frame.stored(settings.sigma_color),
                       .sigma_chroma = frame.stored(sigma_chroma),
                       .radius = settings.radius});
  }
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(bilateral, cudavision::register_element<cudavision::Bilateral>);
