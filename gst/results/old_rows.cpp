// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/old_rows.h"

#include <algorithm>

#include "gst/util/read_file.h"

namespace cudavision {

CsvHeader::CsvHeader(const LineFile& file, std::size_t longest)
    : names(without_byte_order_mark(file.read(0, 3 * longest + 1024))) {
  if (const std::size_t end = names.find('\n'); end != std::string::npos) {
    names.resize(end);
    line_break = names.ends_with('\r') ? "\r\n" : "\n";
  }
  std::erase_if(names, [](char character) { return character == '"' || character == '\r'; });
}

std::optional<std::string> names_in_last_item(const LineFile& file) {
  const off_t end = file.line_start_before(file.size());
  const off_t length = std::min<off_t>(end, 8 << 20);
  const std::string tail = file.read(end - length, length);
  const std::size_t closing = tail.rfind("}]}");
  if (closing == std::string::npos) {
    return std::nullopt;
  }
  std::string names;
  bool is_quoted = false;
  for (std::size_t n = tail.rfind('{', closing) + 1; n < closing; ++n) {
    if (tail[n] == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || tail[n] == ',') {
      names += tail[n];
    }
  }
  return names;
}

std::optional<bool> last_line_has_utc(const LineFile& file) {
  const off_t end = file.line_start_before(file.size());
  if (end == 0) {
    return std::nullopt;
  }
  const std::string start = file.read(file.line_start_before(end - 1), 128);
  return start.find("\"utc\":") < start.find("\"items\":");
}

}  // namespace cudavision
