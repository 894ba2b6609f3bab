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

#include <cmath>

#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "gst/elements/background_clock.h"
#include "gst/properties/region.h"
#include "kernels/background/span.h"

namespace cudavision {
namespace {

using background::Lighting;

GType lighting_type() {
  return enum_type<Lighting>(
      "GstCudaVisionBackgroundLighting",
      {{Lighting::fixed, "fixed", "A change of light counts as movement until it is learnt"},
       {Lighting::adapt, "adapt", "Take out a change of the whole picture's gain or offset"}});
}

/// Warns of video that is too flat, in levels, for anything to count as moving: most likely raw
/// counts, without level-bits. Each look waits for the GPU, so it decides early, and once.
class SpanWarning {
 public:
  void check(const Frame& frame, const Rect& roi, double variance_threshold) {
    // More than one, since a clip may fade in.
    constexpr int narrow_frames_to_warn = 5;
    constexpr int most_looks = 250;
    const int depth = frame.input.channels[0].sample.depth;
    if (depth <= frame.level_bits || looks_ == most_looks || roi.width == 0) {
      return;
    }
    ++looks_;
    const int span = meter_.measure(frame.executor, frame.input, roi);
    const double levels = span / frame.stored(1);
    const double least_change = std::sqrt(variance_threshold * background::first_variance);
    if (levels >= least_change) {
      looks_ = most_looks;
    } else if (span > 0 && ++narrow_frames_ == narrow_frames_to_warn) {
      looks_ = most_looks;
      frame.warn(adopt(g_strdup_printf("The picture spans only %d stored values, or %.2g levels "
                                       "with level-bits=%d: too few to show what moves. For raw "
                                       "counts, set level-bits=%d",
                                       span, levels, frame.level_bits, depth))
                     .get());
    }
  }

 private:
  background::SpanMeter meter_;
  int looks_ = 0;
  int narrow_frames_ = 0;
};

class Background {
 public:
  static constexpr ElementMetadata metadata{
      .name = "cudabackground",
      .type_name = "GstCudaVisionBackground",
      .long_name = "CUDA background subtraction",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Makes a mask of what moves before a fixed camera",
  };

  struct Settings {
    static constexpr double default_variance_threshold = 16;

    int history = 500;
    double variance_threshold = default_variance_threshold;
    Lighting lighting = Lighting::fixed;
    double keep_still = 0;
    Roi roi;
    RegionPolygons region;
    RegionImage region_image;

    static Properties properties() {
      return {
          number(&Settings::history, 1, G_MAXINT,
                 {"history", "History", "About how many frames the model remembers"}),
          number(&Settings::variance_threshold, 0, G_MAXFLOAT,
                 {"variance-threshold", "Variance threshold",
                  "The squared distance from the background, in variances, that counts as moving"}),
          choice(&Settings::lighting, lighting_type(),
                 {"lighting", "Lighting", "What a change of light does to the mask"}),
          number(&Settings::keep_still, 0, background::longest_keep_still.count(),
                 {"keep-still", "Keep still",
                  "For how many seconds something that has stopped stays in the mask (0 = until "
                  "it is learnt)"}),
          roi_property(&Settings::roi),
          region_property(&Settings::region),
          region_image_property(&Settings::region_image),
      };
    }
  };

  static Plan plan(const Settings& /*settings*/) { return {.output = mask_output}; }

  void process(const Settings& settings, const Frame& frame) {
    resized_.check(frame, "the model starts afresh");
    const imgproc::Region region{
        frame.region(settings.roi),
        polygons_.mask(settings.region, settings.region_image, frame.size)};
    if (region != last_region_) {
      last_region_ = region;
      empty_region_.warn_if(region.pixel_count() == 0, frame,
                            "No pixel of the frame is inside the roi and the region, so the mask "
                            "is empty");
    }
    narrow_span_.check(frame, region.roi,
                       std::min(settings.variance_threshold, Settings::default_variance_threshold));
    model_.subtract(frame.executor, frame.input, frame.output,
                    {.history = settings.history,
                     .variance_threshold = settings.variance_threshold,
                     .level_bits = frame.level_bits,
                     .lighting = settings.lighting,
                     .keep_still = std::chrono::ceil<std::chrono::nanoseconds>(
                         std::chrono::duration<double>(settings.keep_still)),
                     .elapsed = clock_.advance(frame),
                     .region = region});
  }

  void reset() {
    model_.reset();
    clock_ = {};
  }

 private:
  background::Model model_;
  BackgroundClock clock_;
  RegionCache polygons_;
  std::optional<imgproc::Region> last_region_;
  ResizeWarning resized_;
  WarnOnce empty_region_;
  SpanWarning narrow_span_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(background,
                                   cudavision::register_element<cudavision::Background>);
