// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudasusan
 * @title: cudasusan
 *
 * Finds the corners in each frame by the SUSAN detector, strongest first.
 *
 * ```
 * gst-launch-1.0 filesrc location=clip.mp4 ! decodebin ! \
 *     cudasusan max-corners=200 location=corners.csv ! cudadraw ! autovideosink
 * ```
 */
#include "kernels/susan/susan.h"

#include "gst/base/element.h"
#include "gst/base/warnings.h"

namespace cudavision {
namespace {

class Susan {
 public:
  static constexpr ElementMetadata metadata{
      .name = "cudasusan",
      .type_name = "GstCudaVisionSusan",
      .long_name = "CUDA SUSAN corner detector",
      .classification = "Filter/Analyzer/Video/Hardware",
      .description = "Finds corners, strongest first",
  };

  struct Settings {
    int radius = 3;
    double diff_threshold = 32;
    double geom_threshold = 10;
    int edge = 3;
    int max_corners = 1000;
    Roi roi;

    static Properties properties() {
      return {
          number(&Settings::radius, 1, susan::max_radius,
                 {"radius", "Radius", "A pixel is compared with those nearer than this"}),
          number(&Settings::diff_threshold, 0, G_MAXUINT16,
                 {"diff-threshold", "Difference threshold",
                  "Pixels are alike if they differ by less than about this level"}),
          number(&Settings::geom_threshold, 0, G_MAXUINT16,
                 {"geom-threshold", "Geometric threshold",
                  "A corner has fewer like pixels than this, itself included"}),
          number(&Settings::edge, 0, G_MAXINT,
                 {"edge", "Edge", "The width of the border that gets no scores, at least radius"}),
          number(&Settings::max_corners, 0, G_MAXINT,
                 {"max-corners", "Maximum corners", "How many of the strongest to keep (0 = all)"}),
          roi_property(&Settings::roi),
      };
    }
  };

  static constexpr ResultKind kind = ResultKind::points;

  static std::vector<Column> columns(const Settings& /*settings*/) {
    using enum Column::Type;
    return {{"x", integer}, {"y", integer}, {"score", real}};
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    const Rect roi = frame.region(settings.roi);
    outside_.warn_if(roi.width == 0, frame, "The roi is outside the frame, so nothing is found");
    const std::span<const susan::Corner> corners =
        detector_.detect(frame.executor, frame.input,
                         {.roi = roi,
                          .radius = settings.radius,
                          .diff_threshold = frame.stored(settings.diff_threshold),
                          .geom_threshold = settings.geom_threshold,
                          .edge = settings.edge,
                          .max_corners = settings.max_corners});
    Cells cells = results.set_rows(corners.size());
    for (const susan::Corner& corner : corners) {
      cells.put(corner.x(), corner.y(), settings.geom_threshold - corner.usan_pixels());
    }
  }

 private:
  susan::Detector detector_;
  WarnOnce outside_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(susan, cudavision::register_element<cudavision::Susan>);
