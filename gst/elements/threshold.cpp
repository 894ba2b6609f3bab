// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudathreshold
 * @title: cudathreshold
 *
 * Makes a mask of what is brighter than a threshold: a given one, Otsu's for each frame, or the
 * mean of each pixel's surroundings. Or of a band of levels, or a range of colours.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudathreshold method=otsu ! autovideosink
 * ```
 */
#include "kernels/threshold/threshold.h"

#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "gst/elements/threshold_parser.h"
#include "gst/properties/region.h"

namespace cudavision {
namespace {

using threshold::Method;

GType method_type() {
  return enum_type<Method>("GstCudaVisionThresholdMethod",
                           {{Method::fixed, "fixed", "The threshold property"},
                            {Method::otsu, "otsu", "Otsu's threshold for each frame"},
                            {Method::adaptive, "adaptive", "The local mean less the offset"},
                            {Method::color, "color", "The ranges of hue, saturation and value"}});
}

/// Blank for all that there is.
using Ends = Parsed<std::optional<threshold::Interval>>;

struct Threshold {
  static constexpr ElementMetadata metadata{
      .name = "cudathreshold",
      .type_name = "GstCudaVisionThreshold",
      .long_name = "CUDA threshold",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Makes a mask by a fixed, Otsu or adaptive threshold, or by colour",
  };

  struct Settings {
    static constexpr double no_max = -1;

    Method method = Method::fixed;
    double threshold = 127;
    double threshold_max = no_max;
    bool invert = false;
    int window = 31;
    double offset = 5;
    Ends hue{"0,360"};
    Ends saturation{"0,1"};
    Ends value{"0,1"};
    Roi roi;
    RegionPolygons region;
    RegionImage region_image;

    static Properties properties() {
      return {
          choice(&Settings::method, method_type(),
                 {"method", "Method", "What each pixel is compared with"}),
          number(&Settings::threshold, 0, G_MAXUINT16,
                 {"threshold", "Threshold", "The level that a pixel must exceed (fixed)"}),
          number(&Settings::threshold_max, no_max, G_MAXUINT16,
                 {"threshold-max", "Threshold maximum",
                  "The level that a pixel must not exceed (fixed; -1 = none)"}),
          flag(&Settings::invert, {"invert", "Invert", "Swap white and black"}),
          number(&Settings::window, 1, threshold::max_window,
                 {"window", "Window", "Side of the square whose mean is taken (adaptive)"}),
          number(&Settings::offset, -G_MAXUINT16, G_MAXUINT16,
                 {"offset", "Offset", "The level taken off that mean (adaptive)"}),
          list(&Settings::hue, parse_hue, "\"from,to\"",
               {"hue", "Hue",
                "The hues that pass, in degrees, as \"from,to\"; \"340,12\" wraps through red "
                "(color)"}),
          list(&Settings::saturation, parse_shares, "\"min,max\"",
               {"saturation", "Saturation",
                "The saturations that pass, as \"min,max\" from 0 to 1 (color)"}),
          list(
              &Settings::value, parse_shares, "\"min,max\"",
              {"value", "Value", "The brightnesses that pass, as \"min,max\" from 0 to 1 (color)"}),
          roi_property(&Settings::roi),
          region_property(&Settings::region),
          region_image_property(&Settings::region_image),
      };
    }

    [[nodiscard]] bool has_band() const {
      return method == Method::fixed && threshold_max != no_max;
    }

    [[nodiscard]] threshold::HsvRange color() const {
      const threshold::HsvRange all;
      return {hue.value.value_or(all.hue), saturation.value.value_or(all.saturation),
              value.value.value_or(all.value)};
    }
  };

  static Plan plan(const Settings& settings) {
    if (settings.has_band() && settings.threshold_max <= settings.threshold) {
      throw Error(Error::Kind::settings,
                  adopt(g_strdup_printf("threshold-max (%g) is not above threshold (%g)",
                                        settings.threshold_max, settings.threshold))
                      .get());
    }
    return {.output = mask_output};
  }

  void process(const Settings& settings, const Frame& frame) {
    if (settings.method == Method::fixed) {
      high_threshold.check(frame, "threshold", settings.threshold);
      high_max.check(frame, "threshold-max", settings.threshold_max);
    }
    const threshold::HsvRange color = settings.color();
    no_color.warn_if(settings.method == Method::color && frame.input.channel_count < 3 &&
                         color.saturation.low > 0,
                     frame, "The video is grey, so no pixel has the saturation that is asked for");
    const imgproc::Region& region = regions.tight_region(
        frame.region(settings.roi), settings.region, settings.region_image, frame.size);
    empty_region.warn_if(
        region.roi.width == 0, frame,
        "No pixel of the frame is inside the roi and the region, so the mask is empty");
    threshold::binarize(
        frame.executor, frame.input, frame.output,
        {.method = settings.method,
         .threshold = frame.stored(settings.threshold),
         .window = settings.window,
         .offset = frame.stored(settings.offset),
         .invert = settings.invert,
         .threshold_max = settings.has_band() ? std::optional(frame.stored(settings.threshold_max))
                                              : std::nullopt,
         .color = color,
         .region = region},
        workspace);
  }

  threshold::Workspace workspace;
  RegionCache regions;
  LevelWarning high_threshold;
  LevelWarning high_max;
  WarnOnce no_color;
  WarnOnce empty_region;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(threshold, cudavision::register_element<cudavision::Threshold>);
