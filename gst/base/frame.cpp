// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/base/frame.h"

#include <algorithm>

#include "gst/results/results_meta.h"
#include "gst/results/view.h"
#include "gst/util/debug.h"

namespace cudavision {
namespace {

bool comes_from(const GstStructure* result, std::string_view source) {
  const char* instance = gst_structure_get_string(result, "element");
  return source.empty() || source == gst_structure_get_name(result) ||
         (instance != nullptr && source == instance);
}

}  // namespace

void Frame::warn(const std::string& text) const {
  GST_ELEMENT_WARNING(element, STREAM, FORMAT, ("%s", text.c_str()), (nullptr));
}

Rect Frame::region(const Roi& roi) const {
  const Rect wanted = roi.value.value_or(Rect{0, 0, size.width, size.height});
  const int x = std::max(wanted.x, 0);
  const int y = std::max(wanted.y, 0);
  const int right = std::min(wanted.x + wanted.width, size.width);
  const int bottom = std::min(wanted.y + wanted.height, size.height);
  return right > x && bottom > y ? Rect{x, y, right - x, bottom - y} : Rect{};
}

std::vector<PlacedTable> Frame::upstream(std::optional<ResultKind> kind,
                                         std::string_view source) const {
  std::vector<PlacedTable> found;
  for (TableView& table : results_on(buffer)) {
    const GstStructure* result = table.structure();
    if (!comes_from(result, source) || (kind && !is_of_kind(table, *kind))) {
      continue;
    }
    // A histogram has no positions.
    if (const char* mover = view_lost_by(result);
        mover != nullptr && table.declared_kind() != ResultKind::histogram) {
      outcome->mover = mover;
    } else {
      found.push_back({std::move(table), mapping_to_picture(result, size)});
    }
  }
  return found;
}

}  // namespace cudavision
