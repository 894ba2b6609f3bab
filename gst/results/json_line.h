// SPDX-License-Identifier: LGPL-2.1-or-later
// All the tables on a frame as one line of JSON, for cudaresults.
#pragma once

#include <span>
#include <string>

#include "gst/results/conditions.h"
#include "gst/results/text.h"

namespace cudavision {

struct JsonLine {
  std::string text;
  std::size_t row_count = 0;
};

/// Each condition picks rows in the tables that have its column.
JsonLine json_line(const FrameStamp& stamp, std::span<const TableView> tables,
                   std::span<const Condition> conditions);

}  // namespace cudavision
