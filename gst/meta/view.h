// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <cmath>

#include "gst/video/size.h"

namespace cudavision {

/// What a picture shows, in the coordinates of the frame that an analyser saw. That holds whatever
/// scalers come between, and lets a table stay as it was measured.
struct View {
  /// One axis: the place of the picture's first edge, and the distance to its last.
  struct Extent {
    double start = 0;
    double length = 0;
  };

  /// From an analyser's structure. One that does not say was measured on `picture` itself.
  View(const GstStructure* result, Size picture)
      : x(extent(result, "view-x", "view-width", "frame-width", picture.width)),
        y(extent(result, "view-y", "view-height", "frame-height", picture.height)) {}

  void write_to(GstStructure* result) const {
    gst_structure_set(result, "view-x", G_TYPE_DOUBLE, x.start, "view-y", G_TYPE_DOUBLE, y.start,
                      "view-width", G_TYPE_DOUBLE, x.length, "view-height", G_TYPE_DOUBLE, y.length,
                      nullptr);
  }

  Extent x;
  Extent y;

 private:
  static Extent extent(const GstStructure* result, const char* start, const char* length,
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
};

}  // namespace cudavision
