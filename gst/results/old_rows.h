// SPDX-License-Identifier: LGPL-2.1-or-later
// What a file of results that exists already holds.
#pragma once

#include <optional>
#include <string>

#include "gst/results/line_file.h"

namespace cudavision {

/// The first line, without what a spreadsheet adds: a byte-order mark, quotes and a carriage
/// return. Only its first `longest` characters are sure to be read.
struct CsvHeader {
  CsvHeader(const LineFile& file, std::size_t longest);

  std::string names;
  std::string line_break;  ///< Empty if the line has none.
};

/// The names, with commas between, that the last items of a JSON Lines file have. Nothing if its
/// last 8 MiB have no item.
std::optional<std::string> names_in_last_item(const LineFile& file);

/// Of the last whole line. Nothing if there is none.
std::optional<bool> last_line_has_utc(const LineFile& file);

}  // namespace cudavision
