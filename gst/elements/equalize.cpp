// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudaequalize
 * @title: cudaequalize
 *
 * Raises contrast at the stream's full depth: by equalising the histogram of the frame, by doing so
 * tile by tile within a limit (CLAHE), or by stretching two percentiles to black and white.
 *
 * ```
 * gst-launch-1.0 filesrc location=thermal.mkv ! decodebin ! \
 *     cudaequalize method=stretch smoothing=0.9 ! video/x-raw,format=I420 ! \
 *     x264enc ! mp4mux ! filesink location=out.mp4
 * ```
 */
#include "kernels/equalize/equalize.h"

#include "gst/base/element.h"

namespace cudavision {
namespace {

using equalize::Method;

GType method_type() {
  return enum_type<Method>(
      "GstCudaVisionEqualizeMethod",
      {{Method::histogram, "histogram", "Equalise the histogram of the whole frame"},
       {Method::clahe, "clahe", "Equalise tile by tile, with limited contrast"},
       {Method::stretch, "stretch", "Stretch two percentiles to black and white"}});
}

struct Equalize {
  static constexpr ElementMetadata metadata{
      .name = "cudaequalize",
      .type_name = "GstCudaVisionEqualize",
      .long_name = "CUDA contrast equaliser",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Raises contrast by histogram equalisation, CLAHE or a percentile stretch",
  };

  struct Settings {
    Method method = Method::clahe;
    double clip_limit = 2;
    int tiles = 8;
    double low = 1;
    double high = 99;
    double smoothing = 0;
    int bins = 0;

    static Properties properties() {
      return {
          choice(&Settings::method, method_type(), {"method", "Method", "How contrast is raised"}),
          number(&Settings::clip_limit, 0, 65536,
                 {"clip-limit", "Clip limit",
                  "The most that a level may count, in mean counts (clahe; 0 = no limit)"}),
          number(&Settings::tiles, 1, equalize::max_tiles,
                 {"tiles", "Tiles", "Tiles along each side, 16 at most for 16 bits (clahe)"}),
          number(&Settings::low, 0, 100,
                 {"low", "Low", "The percentile that becomes black (stretch)"}),
          number(&Settings::high, 0, 100,
                 {"high", "High", "The percentile that becomes white (stretch)"}),
          number(&Settings::smoothing, 0, 1,
                 {"smoothing", "Smoothing",
                  "The share of earlier frames in the mapping, against flicker"}),
          number(&Settings::bins, 0, 65536,
                 {"bins", "Bins",
                  "Bins of a histogram (clahe, histogram; 0 = one for each stored value)"}),
      };
    }
  };

  static Plan plan(const Settings& settings) {
    if (settings.high <= settings.low) {
      throw Error(Error::Kind::settings, adopt(g_strdup_printf("high (%g) is not above low (%g)",
                                                               settings.high, settings.low))
                                             .get());
    }
    return {};
  }

  void process(const Settings& settings, const Frame& frame) {
    equalizer.equalize(frame.executor, frame.input, frame.output,
                       {.method = settings.method,
                        .clip_limit = settings.clip_limit,
                        .tiles = settings.tiles,
                        .low = settings.low,
                        .high = settings.high,
                        .smoothing = settings.smoothing,
                        .bins = settings.bins});
  }

  void reset() { equalizer.reset(); }

  equalize::Equalizer equalizer;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(equalize, cudavision::register_element<cudavision::Equalize>);
