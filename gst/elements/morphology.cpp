// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudamorphology
 * @title: cudamorphology
 *
 * Erodes, dilates, opens or closes the picture with any shape, within each frame or with time as a
 * third axis.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudamorphology operation=close shape=disc size=15 ! autovideosink
 * ```
 */
#include "kernels/morphology/morphology.h"

#include "gst/base/element.h"
#include "gst/elements/morphology_parser.h"

namespace cudavision {
namespace {

using morphology::Operation;
using morphology::Shape;
using SharedStructuringElement = std::shared_ptr<const morphology::StructuringElement>;

GType operation_type() {
  return enum_type<Operation>(
      "GstCudaVisionMorphologyOperation",
      {{Operation::erode, "erode", "The minimum under the shape"},
       {Operation::dilate, "dilate", "The maximum under the shape"},
       {Operation::open, "open", "Erode, then dilate: removes small bright things"},
       {Operation::close, "close", "Dilate, then erode: fills small dark things"},
       {Operation::gradient, "gradient", "Dilated minus eroded: outlines"},
       {Operation::tophat, "tophat", "Input minus opened: the small bright things"},
       {Operation::blackhat, "blackhat", "Closed minus input: the small dark things"}});
}

GType shape_type() {
  return enum_type<Shape>("GstCudaVisionMorphologyShape", {{Shape::rect, "rect", "Rectangle"},
                                                           {Shape::disc, "disc", "Disc or ellipse"},
                                                           {Shape::cross, "cross", "Cross"},
                                                           {Shape::diamond, "diamond", "Diamond"}});
}

SharedStructuringElement parse_shared_mask(std::string_view text) {
  return std::make_shared<const morphology::StructuringElement>(parse_free_mask(text));
}

struct Morphology {
  static constexpr ElementMetadata metadata{
      .name = "cudamorphology",
      .type_name = "GstCudaVisionMorphology",
      .long_name = "CUDA morphology",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Erodes, dilates, opens or closes with any shape, in space and time",
  };

  struct Settings {
    Operation operation = Operation::dilate;
    Shape shape = Shape::rect;
    int size = 3;
    int size_y = 0;
    int iterations = 1;
    int frames = 1;
    Parsed<SharedStructuringElement> mask;

    static Properties properties() {
      return {
          choice(&Settings::operation, operation_type(), {"operation", "Operation", "What to do"}),
          choice(&Settings::shape, shape_type(), {"shape", "Shape", "The structuring element"}),
          number(&Settings::size, 1, morphology::max_size,
                 {"size", "Size", "Width of the shape, in pixels"}),
          number(&Settings::size_y, 0, morphology::max_size,
                 {"size-y", "Size y", "Height of the shape, in pixels (0 = as size)"}),
          number(&Settings::iterations, 1, morphology::max_iterations,
                 {"iterations", "Iterations", "How often each erosion and dilation is done"}),
          number(&Settings::frames, 1, morphology::max_frames,
                 {"frames", "Frames", "Length of the shape in time, which delays the output"}),
          list(&Settings::mask, parse_shared_mask,
               {"\"010,111,010\", with / between frames", ListForm::grid},
               {"mask", "Mask",
                "Replaces the shape: rows of 0 and 1 between commas, frames between slashes"}),
      };
    }

    [[nodiscard]] morphology::Parameters parameters() const {
      return {.operation = operation,
              .shape = shape,
              .width = size,
              .height = size_y > 0 ? size_y : size,
              .iterations = iterations,
              .frames = frames,
              .mask = mask.value};
    }
  };

  static Plan plan(const Settings& settings) {
    return {.lookahead = {.frames = settings.parameters().delay(), .needs_input = false}};
  }

  static bool needs_restart(const Settings& old, const Settings& next) {
    return !old.parameters().has_history_of(next.parameters());
  }

  /// The filter copies each frame into its history.
  void look_ahead(const Settings& settings, const Frame& frame) { process(settings, frame); }

  void process(const Settings& settings, const Frame& frame) {
    filter.process(frame.executor, frame.input, frame.output, settings.parameters());
  }

  void end_clip() { filter.reset(); }

  morphology::Filter filter;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(morphology,
                                   cudavision::register_element<cudavision::Morphology>);
