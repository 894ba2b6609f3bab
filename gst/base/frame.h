// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gst/properties/lists.h"
#include "gst/results/schema.h"
#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/warp/warp.h"

namespace cudavision {

/// What the base class learns from an element's work on a frame.
struct FrameOutcome {
  warp::Mapping geometry;
  std::string mover;  ///< The element because of which results were left out, if any.
};

/// One frame's work, with both pictures in the memory that `executor` works on.
struct Frame {
  Executor executor = {};
  Image input = {};
  Image output = {};
  /// For a plan that reads it: the picture from before it became a mask, or else the input.
  Image original = {};
  Size size;  ///< Of the input, also when that is empty.
  warp::ChromaSite input_site;
  warp::ChromaSite output_site;
  int level_bits = 0;
  double rate = 0;              ///< Frames a second, or 0 if the caps give none.
  bool has_new_caps = false;    ///< Its format or colorimetry may differ from the last frame's.
  GstBuffer* buffer = nullptr;  ///< For the input's times and metas.
  GstElement* element = nullptr;
  FrameOutcome* outcome = nullptr;

  /// Posts a warning about the stream, which goes on.
  void warn(const std::string& text) const;

  /// The stored value that a level property means in the input's format.
  [[nodiscard]] double stored(double level) const { return stored(level, input); }
  [[nodiscard]] double stored(double level, const Image& picture) const {
    return level * picture.channels[0].sample.max_value() / ((1 << level_bits) - 1);
  }

  /// `roi` clipped to the input. All zero if nothing is left.
  [[nodiscard]] Rect region(const Roi& roi) const;

  /// Says where the input lies in the output. Results, metas and pointer events follow it.
  void set_geometry(const warp::Mapping& input_to_output) const {
    outcome->geometry = input_to_output;
  }

  /// The tables on the frame, upstream first, placed on the input: those of one kind or of any, and
  /// of the element or factory named `source` or of any. One that cannot be placed, since another
  /// plugin has moved the picture, is left out with a warning.
  [[nodiscard]] std::vector<PlacedTable> upstream(std::optional<ResultKind> kind,
                                                  std::string_view source = {}) const;
};

}  // namespace cudavision
