// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudagaussian
 * @title: cudagaussian
 *
 * Blurs the picture with a Gaussian, or sharpens it with an unsharp mask.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudagaussian sigma=4 ! autovideosink
 * ```
 */
#include "kernels/gaussian/gaussian.h"

#include "gst/base/element.h"

namespace cudavision {
namespace {

struct Gaussian {
  static constexpr ElementMetadata metadata{
      .name = "cudagaussian",
      .type_name = "GstCudaVisionGaussian",
      .long_name = "CUDA Gaussian filter",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Blurs with a Gaussian, or sharpens with an unsharp mask",
  };

  struct Settings {
    double sigma = 1;
    double sharpen = 0;

    static Properties properties() {
      return {
          number(&Settings::sigma, 0, gaussian::max_sigma,
                 {"sigma", "Sigma", "The Gaussian's standard deviation, in pixels"}),
          number(&Settings::sharpen, 0, gaussian::max_sharpen,
                 {"sharpen", "Sharpen",
                  "How many times to add what the blur takes from the intensity (0 = blur)"}),
      };
    }
  };

  void process(const Settings& settings, const Frame& frame) {
    gaussian::filter(frame.executor, frame.input, frame.output,
                     {.sigma = settings.sigma, .sharpen = settings.sharpen}, workspace);
  }

  gaussian::Workspace workspace;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(gaussian, cudavision::register_element<cudavision::Gaussian>);
