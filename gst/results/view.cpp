// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/view.h"

#include <cmath>
#include <utility>

#include "gst/results/table.h"

namespace cudavision {
namespace {

// Views count from the edges of pixels, and transforms from their centres.
Transform2d between_edges(const Transform2d& centres) {
  return Transform2d::shift(0.5, 0.5) * centres * Transform2d::shift(-0.5, -0.5);
}

Transform2d between_centres(const Transform2d& edges) {
  return Transform2d::shift(-0.5, -0.5) * edges * Transform2d::shift(0.5, 0.5);
}

/// Along one axis: the position of the picture's first edge, and the distance to its last.
struct Extent {
  double start = 0;
  double length = 0;
};

Extent extent_of(const GstStructure* result, const char* start, const char* length,
                 const char* frame_side, int picture_side) {
  Extent given;
  if (gst_structure_get_double(result, start, &given.start) && std::isfinite(given.start) &&
      gst_structure_get_double(result, length, &given.length) && std::isnormal(given.length) &&
      given.length > 0) {
    return given;
  }
  int side = 0;
  gst_structure_get_int(result, frame_side, &side);
  return {0, static_cast<double>(side > 0 ? side : picture_side)};
}

/// From the picture as a unit square to the edges of the analysed frame.
Transform2d view_of(const GstStructure* result, Size picture) {
  Transform2d view;
  if (!get_numbers(result, "view-matrix", view.matrix) || !view.inverse().is_finite()) {
    const Extent x = extent_of(result, "view-x", "view-width", "frame-width", picture.width);
    const Extent y = extent_of(result, "view-y", "view-height", "frame-height", picture.height);
    view = {{x.length, 0, x.start, 0, y.length, y.start, 0, 0, 1}};
  }
  return view;
}

/// The same from the edges of the picture's pixels.
Transform2d per_pixel(Transform2d view, Size picture) {
  for (int row = 0; row < 3; ++row) {
    view.matrix[3 * row] /= picture.width;
    view.matrix[3 * row + 1] /= picture.height;
  }
  return view;
}

/// From the analysed frame, or from what the last correction of a lens made of it.
Transform2d transform_to_picture(const GstStructure* result, Size picture) {
  const Transform2d view = view_of(result, picture);
  if (!view.is_shift_and_scale()) {
    return between_centres(per_pixel(view, picture).inverse());
  }
  // One division each, so that a round scale is exact and ties are not left to chance.
  const double x = picture.width / view.matrix[0];
  const double y = picture.height / view.matrix[4];
  return between_centres({{x, 0, -view.matrix[2] * x, 0, y, -view.matrix[5] * y, 0, 0, 1}});
}

constexpr std::size_t numbers_per_lens = 18;

std::vector<double> lens_numbers(const GstStructure* result) {
  const GValue* array = typed_field(result, "view-lenses", GST_TYPE_ARRAY);
  std::vector<double> numbers(array != nullptr ? gst_value_array_get_size(array) : 0);
  return numbers.size() % numbers_per_lens == 0 && get_numbers(array, numbers)
             ? numbers
             : std::vector<double>{};
}

void add_lens(GstStructure* result, const warp::LensCorrection& lens) {
  std::vector<double> numbers = lens_numbers(result);
  const auto [fx, fy, cx, cy] = lens.camera;
  const auto [k1, k2, p1, p2, k3] = lens.distortion;
  numbers.insert(numbers.end(), lens.before.matrix.begin(), lens.before.matrix.end());
  numbers.insert(numbers.end(), {fx, fy, cx, cy, k1, k2, p1, p2, k3});
  set_numbers(result, "view-lenses", numbers);
}

}  // namespace

warp::Mapping mapping_to_picture(const GstStructure* result, Size picture) {
  warp::Mapping mapping(transform_to_picture(result, picture));
  const std::vector<double> numbers = lens_numbers(result);
  for (auto n = numbers.begin(); n != numbers.end(); n += numbers_per_lens) {
    mapping.corrections.push_back(
        {{}, {n[9], n[10], n[11], n[12]}, {n[13], n[14], n[15], n[16], n[17]}});
    std::copy_n(n, 9, mapping.corrections.back().before.matrix.begin());
  }
  return mapping;
}

void move_view(GstStructure* result, const warp::Mapping& mapping, Size input, Size output) {
  Transform2d view = per_pixel(view_of(result, input), input);
  for (warp::LensCorrection lens : mapping.corrections) {
    lens.before = lens.before * between_centres(std::exchange(view, {}).inverse());
    add_lens(result, lens);
  }
  const Transform2d from_unit_square{
      {1.0 * output.width, 0, 0, 0, 1.0 * output.height, 0, 0, 0, 1}};
  view = view * between_edges(mapping.last.inverse()) * from_unit_square;
  if (view.is_shift_and_scale()) {
    gst_structure_remove_field(result, "view-matrix");
    gst_structure_set(result, "view-x", G_TYPE_DOUBLE, view.matrix[2], "view-y", G_TYPE_DOUBLE,
                      view.matrix[5], "view-width", G_TYPE_DOUBLE, view.matrix[0], "view-height",
                      G_TYPE_DOUBLE, view.matrix[4], nullptr);
  } else {
    gst_structure_remove_fields(result, "view-x", "view-y", "view-width", "view-height", nullptr);
    set_numbers(result, "view-matrix", view.matrix);
  }
}

void lose_view(GstStructure* result, const char* element) {
  if (view_lost_by(result) == nullptr) {
    gst_structure_set(result, "view-lost", G_TYPE_STRING, element, nullptr);
  }
}

const char* view_lost_by(const GstStructure* result) {
  return gst_structure_get_string(result, "view-lost");
}

}  // namespace cudavision
