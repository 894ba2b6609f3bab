// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudamedian
 * @title: cudamedian
 *
 * Removes hot pixels and specks: each sample becomes the median of a square round it.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudamedian size=5 threshold=20 ! autovideosink
 * ```
 */
#include "kernels/median/median.h"

#include "gst/base/element.h"
#include "gst/base/warnings.h"

namespace cudavision {
namespace {

struct Median {
  static constexpr ElementMetadata metadata{
      .name = "cudamedian",
      .type_name = "GstCudaVisionMedian",
      .long_name = "CUDA median filter",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Removes hot pixels and specks, with the exact median of a square",
  };

  struct Settings {
    int size = 3;
    double threshold = 0;

    static Properties properties() {
      return {
          number(&Settings::size, 1, median::max_size,
                 {"size", "Size", "Side of the square window, in samples: an odd number"}),
          number(&Settings::threshold, 0, G_MAXUINT16,
                 {"threshold", "Threshold",
                  "A sample that is within this level of its median stays as it is"}),
      };
    }
  };

  static Plan plan(const Settings& settings) {
    if (settings.size % 2 == 0) {
      throw Error(Error::Kind::settings,
                  adopt(g_strdup_printf("size (%d) must be odd, so that the window has a centre: "
                                        "use %d or %d",
                                        settings.size, settings.size - 1, settings.size + 1))
                      .get());
    }
    return {};
  }

  void process(const Settings& settings, const Frame& frame) {
    high_threshold.check(frame, "threshold", settings.threshold);
    const double threshold = std::min<double>(frame.stored(settings.threshold), G_MAXUINT16);
    median::filter(frame.executor, frame.input, frame.output,
                   {.size = settings.size, .threshold = static_cast<unsigned>(threshold)});
  }

  LevelWarning high_threshold;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(median, cudavision::register_element<cudavision::Median>);
