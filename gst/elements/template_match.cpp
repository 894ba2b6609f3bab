// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudatemplatematch
 * @title: cudatemplatematch
 *
 * Finds the places in each frame that are most like a picture from a file, at any angle and scale.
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
#include "kernels/template_match/pose/pose_match.h"

namespace cudavision {
namespace {

using template_match::Metric;
using template_match::PoseRange;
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

template_match::Template template_for(const Image& stream, const ImageFile& picture, bool color) {
  const int channels = color && stream.channel_count >= 3 ? 3 : 1;
  const std::size_t area = std::size_t{1} * picture.width() * picture.height();
  template_match::Template made{
      picture.width(), picture.height(), std::vector<std::uint16_t>(channels * area), {}, channels};
  for (int y = 0; y < made.height; ++y) {
    for (int x = 0; x < made.width; ++x) {
      for (int c = 0; c < channels; ++c) {
        made.values[c * area + made.counts.size()] =
            channels == 1 ? picture.intensity_in(stream, x, y)
                          : std::lround(picture.color_in(stream, x, y)[c]);
      }
      made.counts.push_back(picture.is_opaque(x, y));
    }
  }
  return made;
}

struct ScaleRange {
  double min = 1;
  double max = 1;
};

ScaleRange parse_scale_range(std::string_view text) {
  const std::vector<double> ends = parse_numbers(text, 2);
  if (ends[0] < 0.25 || ends[0] > ends[1] || ends[1] > 4) {
    throw Error(Error::Kind::settings, "\"" + std::string(trimmed(text)) +
                                           "\" is not a lowest and a highest scale from 0.25 to 4");
  }
  return {ends[0], ends[1]};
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
    double angle_range = 0;
    Parsed<ScaleRange> scale_range{"1,1"};
    bool subpixel = false;
    double max_overlap = 0;
    bool color = false;

    /// Nothing for a search of whole pixels.
    [[nodiscard]] std::optional<PoseRange> pose_range() const {
      const PoseRange range{angle_range, scale_range.value.min, scale_range.value.max};
      return subpixel || range != PoseRange{} ? std::optional(range) : std::nullopt;
    }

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
          number(&Settings::angle_range, 0, 180,
                 {"angle-range", "Angle range",
                  "How far a match may be turned either way, in degrees, for zncc"}),
          list(&Settings::scale_range, parse_scale_range, "\"min,max\"",
               {"scale-range", "Scale range",
                "The sizes of a match over the template's, as \"min,max\" from 0.25 to 4, for "
                "zncc"}),
          flag(&Settings::subpixel,
               {"subpixel", "Sub-pixel", "Place matches to a fraction of a pixel, for zncc"}),
          number(&Settings::max_overlap, 0, 1,
                 {"max-overlap", "Maximum overlap",
                  "The share of a match's area that a better match may cover"}),
          flag(&Settings::color,
               {"color", "Colour", "Compare red, green and blue instead of the intensity"}),
      };
    }
  };

  static Plan plan(const Settings& settings) {
    if (!settings.picture.value) {
      throw Error(Error::Kind::settings, "template is not set: name a PNG, JPEG, BMP or TIFF file");
    }
    if (settings.pose_range()) {
      check_pose_search(settings);
    }
    return {.output = passthrough};
  }

  static constexpr ResultKind kind = ResultKind::boxes;

  static std::vector<Column> columns(const Settings& settings) {
    using enum Column::Type;
    std::vector<Column> all{
        {"x", integer}, {"y", integer}, {"width", integer}, {"height", integer}, {"score", real}};
    if (settings.pose_range()) {
      all.insert(all.end(), {{"cx", real}, {"cy", real}, {"angle", real}, {"scale", real}});
    }
    return all;
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    prepare(settings, frame);
    const Size size{prepared_.picture->width(), prepared_.picture->height()};
    const Rect roi = frame.region(settings.roi);
    if (cramped_.arises(!fits(prepared_, {roi.width, roi.height}))) {
      frame.warn("The template (" + text_of(size) + ") is larger than the roi (" +
                 text_of({roi.width, roi.height}) + " inside the frame), so nothing can match");
    }
    const template_match::Parameters parameters{
        .roi = roi,
        .metric = settings.metric,
        .min_score = settings.min_score,
        .max_score = settings.max_score < 0 ? INFINITY : settings.max_score,
        .max_matches = settings.max_matches,
        .max_overlap = settings.max_overlap};
    if (prepared_.pose_range) {
      find_poses(frame, parameters, size, results);
      return;
    }
    const std::vector<template_match::Match> matches =
        matcher_.find(frame.executor, frame.input, parameters);
    Cells cells = results.set_rows(matches.size());
    for (const template_match::Match& found : matches) {
      cells.put(found.x, found.y, size.width, size.height, found.score);
    }
  }

 private:
  /// What a matcher is prepared for.
  struct Sought {
    SharedImageFile picture;
    bool color = false;
    std::optional<PoseRange> pose_range;

    bool operator==(const Sought&) const = default;
  };

  static void check_pose_search(const Settings& settings) {
    using template_match::largest_posed_side;
    using template_match::smallest_posed_side;
    const std::string property = settings.angle_range > 0 ? "angle-range"
                                 : settings.subpixel      ? "subpixel"
                                                          : "scale-range";
    if (settings.metric != Metric::zncc) {
      throw Error(Error::Kind::settings, property + " needs metric=zncc");
    }
    const Size size{settings.picture.value->width(), settings.picture.value->height()};
    const auto [shorter, longer] = std::minmax(size.width, size.height);
    if (longer > largest_posed_side ||
        shorter * std::min(settings.scale_range.value.min, 1.0) < smallest_posed_side) {
      throw Error(Error::Kind::settings,
                  property + " needs a template of at most " + std::to_string(largest_posed_side) +
                      " pixels on a side, and at least " + std::to_string(smallest_posed_side) +
                      " at the lowest scale of scale-range, but \"" + settings.picture.text +
                      "\" is " + text_of(size));
    }
  }

  void find_poses(const Frame& frame, const template_match::Parameters& parameters, Size size,
                  Results& results) {
    const auto [matches, is_incomplete] =
        pose_matcher_.find(frame.executor, frame.input, parameters);
    crowded_.warn_if(is_incomplete, frame,
                     "More than 4194304 places are like the template, and the least alike were not "
                     "tried. Raise min-score, or narrow the roi");
    gst_structure_set(results.fields(), "template-width", G_TYPE_INT, size.width, "template-height",
                      G_TYPE_INT, size.height, nullptr);
    Cells cells = results.set_rows(matches.size());
    for (const auto& [centre, angle, scale, score, box] : matches) {
      cells.put(box.x, box.y, box.width, box.height, score, centre.x, centre.y, angle, scale);
    }
  }

  [[nodiscard]] bool fits(const Sought& sought, Size area) const {
    return sought.pose_range
               ? pose_matcher_.fits(area)
               : sought.picture->width() <= area.width && sought.picture->height() <= area.height;
  }

  /// Brings the template to the stream's format. Throws if it cannot be sought there.
  void prepare(const Settings& settings, const Frame& frame) {
    const Sought sought{settings.picture.value, settings.color, settings.pose_range()};
    const auto failure = [&](const std::string& cause) {
      return Error(Error::Kind::settings,
                   "The template \"" + settings.picture.text + "\" " + cause);
    };
    if (frame.has_new_caps || prepared_ != sought) {
      prepared_ = {};
      const Image& input = frame.input;
      const template_match::Template wanted = template_for(input, *sought.picture, sought.color);
      const int bytes = input.channels[0].sample.bytes;
      is_flat_ = wanted.is_flat();
      if (sought.pose_range) {
        if (is_flat_) {
          throw failure("is flat, so it has no pose: use one with contrast");
        }
        pose_matcher_.set_template(frame.executor, wanted, bytes, *sought.pose_range);
      }
      if (!fits(sought, input.size())) {
        throw failure("(" + text_of({wanted.width, wanted.height}) +
                      ") is larger than the frame (" + text_of(input.size()) + ")");
      }
      if (!sought.pose_range) {
        matcher_.set_template(frame.executor, wanted, bytes);
      }
      prepared_ = sought;
    }
    if (settings.metric == Metric::zncc && is_flat_) {
      throw failure("is flat, and zncc needs contrast: use another, or metric=ssd");
    }
  }

  template_match::Matcher matcher_;
  template_match::PoseMatcher pose_matcher_;
  Sought prepared_;
  bool is_flat_ = false;
  WarnOnce cramped_;
  WarnOnce crowded_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(template_match,
                                   cudavision::register_element<cudavision::TemplateMatch>);
