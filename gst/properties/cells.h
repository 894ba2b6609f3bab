// SPDX-License-Identifier: LGPL-2.1-or-later
// The cells in a line of a list file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gst/properties/list_file.h"

namespace cudavision {

std::string_view without_comment(std::string_view line);

/// A semicolon, a tab or a space where one stands between cells, or else a comma.
char separator_in(std::string_view line);

/// Trimmed, without their quotes, and without the empty ones at the end.
std::vector<std::string_view> cells_of(std::string_view line, char separator);

[[noreturn]] void refuse_line(const ListLine& line, const std::string& reason);

}  // namespace cudavision
