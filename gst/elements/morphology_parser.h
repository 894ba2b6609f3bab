// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string_view>

#include "gst/properties/lists.h"
#include "kernels/morphology/structuring_element.h"

namespace cudavision {

inline morphology::StructuringElement parse_free_mask(std::string_view text) {
  // Where commas end the rows, a long one may run over several lines.
  const bool has_commas = text.find(',') != std::string_view::npos;
  return morphology::parse_mask(has_commas ? text : separate_lines(text, ','));
}

}  // namespace cudavision
