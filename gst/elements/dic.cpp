// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudanormxcorr
 * @title: cudanormxcorr
 *
 * Digital image correlation, live: follows chosen points or a grid by normalised cross-correlation,
 * and measures their displacement to a small fraction of a pixel, and the strain between them.
 *
 * ```
 * gst-launch-1.0 videotestsrc pattern=ball ! cudanormxcorr grid-step=16 location=field.csv \
 *     ! cudadraw ! autovideosink
 * ```
 */
#include "kernels/dic/dic.h"
#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "gst/elements/dic_parser.h"
#include "gst/properties/region.h"

namespace cudavision {
namespace {

using dic::Interpolation;
using dic::Reference;
using dic::Refinement;
using dic::Shape;
using dic::Strain;

enum Extra : unsigned { no_extra = 0, principal = 1, rotation = 2, uncertainty = 4 };

GType reference_type() {
  return enum_type<Reference>(
      "GstCudaVisionReference",
      {{Reference::first, "first", "The first frame"},
       {Reference::previous, "previous", "The last frame in which the point was found"},
       {Reference::automatic, "auto", "The first frame, until a point's score decays"}});
}

GType refinement_type() {
  return enum_type<Refinement>("GstCudaVisionRefinement",
                               {{Refinement::none, "none", "Whole pixels"},
                                {Refinement::peak, "peak", "A quadratic fitted to the 3x3 scores"},
                                {Refinement::icgn, "icgn", "Inverse-compositional Gauss-Newton"}});
}

GType interpolation_type() {
  return enum_type<Interpolation>(
      "GstCudaVisionInterpolation",
      {{Interpolation::cubic, "cubic", "Cubic B-spline, which agrees with OpenCorr"},
       {Interpolation::quintic, "quintic", "Quintic B-spline, which has less bias"}});
}

GType shape_type() {
  return enum_type<Shape>("GstCudaVisionSubsetShape",
                          {{Shape::affine, "affine", "It may turn, stretch and shear"},
                           {Shape::quadratic, "quadratic", "It may bend too"}});
}

GType strain_type() {
  return enum_type<Strain>("GstCudaVisionStrain",
                           {{Strain::green, "green", "Green-Lagrange strain"},
                            {Strain::engineering, "engineering", "Change of length over length"},
                            {Strain::hencky, "hencky", "Logarithmic, or true, strain"}});
}

GType measure_type() {
  return flags_type<Extra>("GstCudaVisionFieldMeasures",
                           {{no_extra, "none", "No more columns"},
                            {principal, "principal", "e1, e2, e_angle and mises"},
                            {rotation, "rotation", "The turn of the surface, in degrees"},
                            {uncertainty, "uncertainty", "sigma, that of u and v"}});
}

class Dic {
 public:
  static constexpr ElementMetadata metadata{
      .name = "cudanormxcorr",
      .type_name = "GstCudaVisionNormXCorr",
      .long_name = "CUDA digital image correlation",
      .classification = "Filter/Analyzer/Video/Hardware",
      .description = "Measures displacement and strain by normalised cross-correlation",
      .has_reset_signal = true,
  };

  struct Settings {
    Parsed<std::vector<Point>> points;
    int grid_step = 16;
    Roi roi;
    RegionPolygons region;
    RegionImage region_image;
    int subset = 31;
    int search_radius = 15;
    Reference reference = Reference::automatic;
    bool recover = true;
    Refinement refine = Refinement::icgn;
    Interpolation interpolation = Interpolation::cubic;
    double min_score = 0.8;
    double units_per_pixel = 1;
    int strain_window = 5;
    Shape shape = Shape::affine;
    Strain strain = Strain::green;
    unsigned measure = no_extra;

    static Properties properties() {
      return {
          list(&Settings::points, parse_points, "\"x,y;x,y;...\"",
               {"points", "Points", "The points to follow, as \"x,y;x,y;...\" (empty = a grid)"}),
          number(&Settings::grid_step, 1, 16384,
                 {"grid-step", "Grid step", "The distance between points of the grid, in pixels"}),
          roi_property(&Settings::roi),
          region_property(&Settings::region),
          region_image_property(&Settings::region_image),
          number(&Settings::subset, dic::smallest_subset, dic::largest_subset,
                 {"subset", "Subset", "The side of the square that is matched around each point"}),
          number(&Settings::search_radius, 0, dic::largest_radius,
                 {"search-radius", "Search radius",
                  "How far from its last position a point is sought, in pixels along each axis"}),
          choice(&Settings::reference, reference_type(),
                 {"reference", "Reference", "The frame that each frame is compared with"}),
          flag(&Settings::recover,
               {"recover", "Recover",
                "Seek lost points from their neighbours and over the whole frame, and reject "
                "false matches"}),
          choice(&Settings::refine, refinement_type(),
                 {"refine", "Refinement", "How to find fractions of a pixel"}),
          choice(&Settings::interpolation, interpolation_type(),
                 {"interpolation", "Interpolation", "How IC-GN reads the frame between pixels"}),
          number(&Settings::min_score, -1, 1,
                 {"min-score", "Minimum score", "A point that scores less is not found"}),
          number(&Settings::units_per_pixel, 1e-30, 1e30,
                 {"units-per-pixel", "Units per pixel", "What u and v are multiplied by"}),
          number(&Settings::strain_window, 3, dic::largest_strain_window,
                 {"strain-window", "Strain window",
                  "The side of the square that strain is fitted over, in grid points"}),
          choice(&Settings::shape, shape_type(),
                 {"shape", "Shape", "How IC-GN lets a subset deform"}),
          choice(&Settings::strain, strain_type(), {"strain", "Strain", "The measure of strain"}),
          flag_set(&Settings::measure, measure_type(),
                   {"measure", "Measure", "More columns, joined by +"}),
      };
    }
  };

  static Plan plan(const Settings& settings) {
    dic::check_limits(settings.points.value.size(), settings.subset, settings.search_radius);
    return {.output = passthrough};
  }

  static constexpr ResultKind kind = ResultKind::field;

  static std::vector<Column> columns(const Settings& settings) {
    using enum Column::Type;
    std::vector<Column> all{{"id", integer}, {"x", real},     {"y", real},        {"u", real},
                            {"v", real},     {"score", real}, {"found", integer}, {"exx", real},
                            {"eyy", real},   {"exy", real}};
    if ((settings.measure & principal) != 0) {
      all.insert(all.end(), {{"e1", real}, {"e2", real}, {"e_angle", real}, {"mises", real}});
    }
    if ((settings.measure & rotation) != 0) {
      all.push_back({"rotation", real});
    }
    if ((settings.measure & uncertainty) != 0) {
      all.push_back({"sigma", real});
    }
    return all;
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    new_size_.check(frame, "this frame is the new reference, and displacements start again from 0");
    dic::Layout layout{{},
                       settings.points.value,
                       settings.subset,
                       settings.reference,
                       region_.mask(settings.region, settings.region_image, frame.size)};
    if (layout.chosen.empty()) {
      layout.grid =
          dic::Grid::inside(frame.region(settings.roi), settings.grid_step, settings.subset);
    }
    const std::span<const dic::Measurement> measurements = solver_.measure(
        frame.executor, frame.input, layout,
        {settings.search_radius, settings.refine, static_cast<float>(settings.min_score),
         settings.strain_window, settings.interpolation, settings.recover, settings.shape,
         settings.strain});
    no_points_.warn_if(
        measurements.empty(), frame,
        "No grid point has its whole subset inside the frame and the roi, so nothing is measured");

    Cells cells = results.set_rows(measurements.size());
    for (int n = 0; const dic::Measurement& reading : measurements) {
      const Point origin = layout.position(n++);
      cells.put(n, origin.x, origin.y, reading.u * settings.units_per_pixel,
                reading.v * settings.units_per_pixel, reading.score, reading.found(), reading.exx,
                reading.eyy, reading.exy);
      put_extras(settings, reading, cells);
    }
    gst_structure_set(results.fields(), "grid-step", G_TYPE_INT, layout.grid.step, "subset",
                      G_TYPE_INT, settings.subset, "units-per-pixel", G_TYPE_DOUBLE,
                      settings.units_per_pixel, nullptr);
  }

  void reset() { solver_.reset(); }

 private:
  static void put_extras(const Settings& settings, const dic::Measurement& reading, Cells& cells) {
    if ((settings.measure & principal) != 0) {
      const dic::PrincipalStrains strains(reading);
      cells.put(strains.major, strains.minor, strains.angle, strains.mises);
    }
    if ((settings.measure & rotation) != 0) {
      cells.put(reading.rotation);
    }
    if ((settings.measure & uncertainty) != 0) {
      cells.put(reading.sigma * settings.units_per_pixel);
    }
  }

  RegionCache region_;
  dic::DicSolver solver_;
  ResizeWarning new_size_;
  WarnOnce no_points_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(dic, cudavision::register_element<cudavision::Dic>);
