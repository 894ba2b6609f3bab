// SPDX-License-Identifier: LGPL-2.1-or-later
// The lists that single elements take. Each parser throws Error, in words that can follow a colon.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "kernels/dic/dic.h"
#include "kernels/draw/range.h"
#include "kernels/label/count_line.h"
#include "kernels/morphology/structuring_element.h"
#include "kernels/tracker/tracker.h"

namespace cudavision {

std::vector<dic::Position> parse_points(std::string_view text);
std::vector<tracker::Box> parse_boxes(std::string_view text);
std::optional<label::CountLine> parse_count_line(std::string_view text);
std::optional<draw::Range> parse_field_range(std::string_view text);
morphology::StructuringElement parse_free_mask(std::string_view text);

}  // namespace cudavision
