// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudatemplatematch
 * @title: cudatemplatematch
 *
 * Finds the places in each frame that are most like a picture from a file.
 *
 * ```
 * gst-launch-1.0 filesrc location=clip.mp4 ! decodebin ! \
 *     cudatemplatematch template=logo.png max-matches=5 location=hits.csv ! fakesink
 * ```
 */
#include "kernels/template_match/template_match.h"
#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "gst/video/image_file.h"

namespace cudavision {
namespace {

using template_match::Metric;
using SharedImageFile = std::shared_ptr<const ImageFile>;

GType metric_type() {
  return enum_type<Metric>("GstCudaVisionMatchMetric",
                           {{Metric::sad, "sad", "Sum of absolute differences"},
                            {Metric::zsad, "zsad", "Sum of absolute differences, less the means"},
                            {Metric::lsad, "lsad", "Sum of absolute differences, locally scaled"},
                            {Metric::ssd, "ssd", "Sum of squared differences"},
                            {Metric::zssd, "zssd", "Sum of squared differences, less the means"},
                            {Metric::lssd, "lssd", "Sum of squared differences, locally scaled"},
                            {Metric::ncc, "ncc", "Normalised cross-correlation"},
                            {Metric::zncc, "zncc", "Normalised cross-correlation, less the means"},
                            {Metric::shd, "shd", "Number of differing bits"}});
}

SharedImageFile read_template(std::string_view path) {
  auto picture = std::make_shared<const ImageFile>(std::string(path));
  for (int y = 0; y < picture->height(); ++y) {
    for (int x = 0; x < picture->width(); ++x) {
      if (picture->is_opaque(x, y)) {
        return picture;
      }
    }
  }
  throw Error(Error::Kind::settings, "every pixel of \"" + std::string(path) + "\" is transparent");
}

template_match::Template template_for(const Image& stream, const ImageFile& picture) {
  template_match::Template made{picture.width(), picture.height(), {}, {}};
  for (int y = 0; y < made.height; ++y) {
    for (int x = 0; x < made.width; ++x) {
      made.values.push_back(picture.intensity_in(stream, x, y));
      made.counts.push_back(picture.is_opaque(x, y));
    }
  }
  return made;
}

class TemplateMatch {
 public:
  static constexpr ElementMetadata metadata{
      .name = "cudatemplatematch",
      .type_name = "GstCudaVisionTemplateMatch",
      .long_name = "CUDA template matcher",
      .classification = "Filter/Analyzer/Video/Hardware",
      .description = "Finds the places that are most like a picture from a file",
  };

  struct Settings {
    Parsed<SharedImageFile> picture;
    Metric metric = Metric::zncc;
    double min_score = 0.8;
    double max_score = -1;
    int max_matches = 1;
    Roi roi;

    static Properties properties() {
      return {
          repeatable(list(
              &Settings::picture, read_template, nullptr,
              {"template", "Template",
               "The PNG, JPEG, BMP or TIFF file to look for; transparent pixels are left out"})),
          choice(&Settings::metric, metric_type(),
                 {"metric", "Metric", "How a window is compared with the template"}),
          number(&Settings::min_score, -1, 1,
                 {"min-score", "Minimum score", "The lowest score of a match, for ncc and zncc"}),
          number(&Settings::max_score, -1, G_MAXDOUBLE,
                 {"max-score", "Maximum score",
                  "The highest score of a match, for the other metrics (negative = no limit)"}),
          number(&Settings::max_matches, 1, template_match::max_match_count,
                 {"max-matches", "Maximum matches", "How many matches a frame may have"}),
          roi_property(&Settings::roi),
      };
    }
  };

  static Plan plan(const Settings& settings) {
    if (!settings.picture.value) {
      throw Error(Error::Kind::settings, "template is not set: name a PNG, JPEG, BMP or TIFF file");
    }
    return {.output = passthrough};
  }

  static constexpr ResultKind kind = ResultKind::boxes;

  static std::vector<Column> columns(const Settings& /*settings*/) {
    using enum Column::Type;
    return {
        {"x", integer}, {"y", integer}, {"width", integer}, {"height", integer}, {"score", real}};
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    prepare(settings, frame);
    const int width = prepared_->width();
    const int height = prepared_->height();
    const Rect roi = frame.region(settings.roi);
    if (cramped_.arises(roi.width < width || roi.height < height)) {
      frame.warn("The template (" + text_of({width, height}) + ") is larger than the roi (" +
                 text_of({roi.width, roi.height}) + " inside the frame), so nothing can match");
    }

    const std::vector<template_match::Match> matches =
        matcher_.find(frame.executor, frame.input,
                      {.roi = roi,
                       .metric = settings.metric,
                       .min_score = settings.min_score,
                       .max_score = settings.max_score < 0 ? INFINITY : settings.max_score,
                       .max_matches = settings.max_matches});
    Cells cells = results.set_rows(matches.size());
    for (const template_match::Match& found : matches) {
      cells.put(found.x, found.y, width, height, found.score);
    }
  }

 private:
  /// Brings the template to the stream's format. Throws if it cannot be sought there.
  void prepare(const Settings& settings, const Frame& frame) {
    if (frame.has_new_caps) {
      prepared_.reset();
    }
    const Image& input = frame.input;
    const ImageFile& picture = *settings.picture.value;
    const auto failure = [&](const std::string& cause) {
      return Error(Error::Kind::settings,
                   "The template \"" + settings.picture.text + "\" " + cause);
    };
    if (prepared_ != settings.picture.value) {
      if (picture.width() > input.width() || picture.height() > input.height()) {
        throw failure("(" + text_of({picture.width(), picture.height()}) +
                      ") is larger than the frame (" + text_of({input.width(), input.height()}) +
                      ")");
      }
      prepared_.reset();
      matcher_.set_template(frame.executor, template_for(input, picture),
                            input.channels[0].sample.bytes);
      prepared_ = settings.picture.value;
    }
    if (settings.metric == Metric::zncc && matcher_.template_is_flat()) {
      throw failure("is flat, and zncc needs contrast: use another, or metric=ssd");
    }
  }

  template_match::Matcher matcher_;
  SharedImageFile prepared_;
  WarnOnce cramped_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(template_match,
                                   cudavision::register_element<cudavision::TemplateMatch>);
