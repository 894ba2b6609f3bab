// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudadraw
 * @title: cudadraw
 *
 * Draws the results that travel on a buffer: boxes with their ids, the regions of other plugins,
 * counting lines and zones with their totals, corners, histograms, gauges with their curves, and
 * displacement fields as arrows or colour maps.
 *
 * ```
 * gst-launch-1.0 videotestsrc pattern=ball ! cudathreshold ! cudalabel ! cudadraw ! autovideosink
 * ```
 */
#include "kernels/draw/draw.h"

#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "gst/elements/draw_parser.h"
#include "gst/elements/draw_results.h"
#include "gst/results/text.h"

namespace cudavision {
namespace {

GType input_choice_type() {
  return enum_type<InputChoice>(
      "GstCudaVisionDrawOn",
      {{InputChoice::original, "original", "The picture as it was before it became a mask"},
       {InputChoice::current, "current", "The picture that arrives"}});
}

GType quantity_type() {
  using draw::Quantity;
  return enum_type<Quantity>(
      "GstCudaVisionDrawField",
      {{Quantity::arrows, "arrows", "Displacement arrows"},
       {Quantity::u, "u", "Colours for the displacement along x"},
       {Quantity::v, "v", "Colours for the displacement along y"},
       {Quantity::exx, "exx", "Colours for the strain along x"},
       {Quantity::eyy, "eyy", "Colours for the strain along y"},
       {Quantity::exy, "exy", "Colours for the shear strain"},
       {Quantity::e1, "e1", "Colours for the major principal strain"},
       {Quantity::e2, "e2", "Colours for the minor principal strain"},
       {Quantity::mises, "mises", "Colours for the von Mises strain"},
       {Quantity::e_angle, "e_angle", "Colours for the direction of the major strain"},
       {Quantity::rotation, "rotation", "Colours for the rotation"},
       {Quantity::sigma, "sigma", "Colours for the uncertainty of the displacement"}});
}

struct Draw {
  static constexpr ElementMetadata metadata{
      .name = "cudadraw",
      .type_name = "GstCudaVisionDraw",
      .long_name = "CUDA result overlay",
      .classification = "Filter/Editor/Video/Hardware",
      .description = "Draws the boxes, counts, corners, histograms, gauges and fields on a buffer",
  };

  struct Settings {
    InputChoice on = InputChoice::original;
    draw::Quantity field = draw::Quantity::arrows;
    Parsed<std::optional<draw::Range>> field_range;
    Source source;

    static Properties properties() {
      return {choice(&Settings::on, input_choice_type(), {"on", "On", "Which picture to draw on"}),
              choice(&Settings::field, quantity_type(),
                     {"field", "Field", "What to show of a displacement field"}),
              list(&Settings::field_range, parse_field_range, "\"min,max\"",
                   {"field-range", "Field range",
                    "The ends of the field's scale, as \"min,max\" (empty = follow the values)"}),
              source_property(&Settings::source)};
    }
  };

  static Plan plan(const Settings& settings) { return {.input = settings.on}; }

  void reset() {
    steady_range = {};
    overlay.gauge_curves = {};
  }

  void process(const Settings& settings, const Frame& frame) {
    overlay.quantity = settings.field;
    const bool has_quantity = collect_results(frame, settings.source.value, overlay);
    if (no_column.arises(!has_quantity && settings.field > draw::Quantity::exy)) {
      frame.warn(std::string("The field has no column ") + name_of(settings.field) +
                 " to draw: ask for it with cudanormxcorr's property measure");
    }
    const FrameStamp stamp{.time = GST_BUFFER_PTS(frame.buffer)};
    overlay.gauge_curves.add(overlay.gauges, stamp.seconds());
    const std::optional<draw::Range>& fixed = settings.field_range.value;
    overlay.range = fixed ? *fixed : steady_range.follow(overlay.fields, settings.field);
    painter.paint(frame.executor, frame.input, frame.output, overlay);
  }

  draw::Overlay overlay;
  draw::SteadyRange steady_range;
  draw::Painter painter;
  WarnOnce no_column;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(draw, cudavision::register_element<cudavision::Draw>);
