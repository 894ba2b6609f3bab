// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/elements/count_results.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "gst/meta/analytics.h"
#include "gst/meta/regions.h"
#include "gst/results/counts.h"
#include "gst/results/results_meta.h"

namespace cudavision {
namespace {

bool is_of_type(GQuark type, const std::string& source) {
  return source.empty() || g_strcmp0(g_quark_to_string(type), source.c_str()) == 0;
}

/// NaN if it has none.
double confidence_of(const GstVideoRegionOfInterestMeta& region) {
  for (const GList* link = region.params; link != nullptr; link = link->next) {
    const auto* parameters = static_cast<const GstStructure*>(link->data);
    for (const char* name : {"confidence", "score"}) {
      if (const GValue* value = typed_field(parameters, name, G_TYPE_DOUBLE)) {
        return g_value_get_double(value);
      }
      if (const GValue* value = typed_field(parameters, name, G_TYPE_FLOAT)) {
        return g_value_get_float(value);
      }
    }
  }
  return NAN;
}

const char* element_of(const TableView& table) {
  const char* element = gst_structure_get_string(table.structure(), "element");
  return element != nullptr ? element : gst_structure_get_name(table.structure());
}

std::string listed(const std::set<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    text.append(text.empty() ? "" : ", ").append(name);
  }
  return text;
}

}  // namespace

void BoxSource::read(const Frame& frame, const std::string& source, double min_confidence) {
  if (source != history_.source || min_confidence != history_.min_confidence) {
    history_ = {source, min_confidence};
  }
  detections_.clear();
  entries_.clear();
  name_.clear();
  const std::vector<PlacedTable> tables = frame.upstream(ResultKind::boxes, source);
  if (!frame.outcome->mover.empty() && tables.empty()) {
    // The table's metas are misplaced too, and the base class says so.
    history_.has_source = true;
  } else if (!tables.empty()) {
    read_table(frame, tables.back());
  } else if (read_detections(frame, source) || read_regions(frame, source) ||
             (source.empty() && has_detection_meta(frame.buffer))) {
    name_ = source.empty() ? any_type : source;
  }
  if (has_malformed_ && !std::exchange(has_warned_of_malformed_, true)) {
    frame.warn(
        "Boxes with a missing value, a negative size or a value beyond 1000000000 are left out");
  }
  if (!history_.is_settled) {
    note(frame);
  }
}

void BoxSource::read_table(const Frame& frame, const PlacedTable& placed) {
  name_ = element_of(placed.table);
  const char* factory = gst_structure_get_name(placed.table.structure());
  std::optional<std::size_t> confidence = placed.table.column("confidence");
  // This plugin's scores are on scales of their own, and have passed a limit already.
  if (!confidence && !g_str_has_prefix(factory, "cuda")) {
    confidence = placed.table.column("score");
  }
  // An analyser's detections repeat the first rows of its table.
  std::map<std::tuple<int, int, int, int>, guint> entries;
  for (const DetectionEntry& entry : detections_on(frame.buffer)) {
    if (const auto [x, y, width, height] = entry.rect; entry.type == g_quark_try_string(factory)) {
      entries[{x, y, width, height}] = entry.id;
    }
  }
  const auto entry_at = [&](const Box& box) -> std::optional<guint> {
    const auto [x, y, width, height] = clipped(box, frame.size);
    const auto found = entries.find({x, y, width, height});
    return found != entries.end() ? std::optional(found->second) : std::nullopt;
  };
  const BoxRows rows(placed);
  for (std::size_t n = 0; n < rows.size(); ++n) {
    if (const BoxRow row = rows[n]; row.found) {
      add(row.box, confidence ? placed.table.at(n, *confidence) : NAN,
          entries.empty() ? std::nullopt : entry_at(row.box));
    }
  }
}

bool BoxSource::read_detections(const Frame& frame, const std::string& source) {
  for (const auto& [id, type, rect, confidence] : detections_on(frame.buffer)) {
    if (is_of_type(type, source)) {
      add({1.0 * rect.x, 1.0 * rect.y, 1.0 * rect.width, 1.0 * rect.height}, confidence, id);
    }
  }
  return !detections_.empty();
}

bool BoxSource::read_regions(const Frame& frame, const std::string& source) {
  for (const GstVideoRegionOfInterestMeta* region : regions_on(frame.buffer)) {
    if (is_of_type(region->roi_type, source)) {
      add(box_of(*region), confidence_of(*region));
    }
  }
  return !detections_.empty();
}

void BoxSource::add(const Box& box, double confidence, std::optional<guint> entry) {
  constexpr double furthest = 1e9;
  const bool is_sound = std::abs(box.x) <= furthest && std::abs(box.y) <= furthest &&
                        box.width >= 0 && box.width <= furthest && box.height >= 0 &&
                        box.height <= furthest;
  if (!is_sound) {
    has_malformed_ = true;
    return;
  }
  const Box solid{box.x, box.y, std::max(box.width, 1.0), std::max(box.height, 1.0)};
  // GstAnalytics has -1 for a confidence that is not known.
  detections_.push_back({solid, count::centre_of(solid),
                         confidence >= 0 && confidence < 1 ? static_cast<float>(confidence) : 1});
  entries_.push_back(entry);
}

void BoxSource::note(const Frame& frame) {
  constexpr int patience = 100;
  constexpr std::size_t most_names = 12;
  history_.has_source |= !name_.empty();
  for (const count::Detection& detection : detections_) {
    history_.is_settled |= detection.reaches(history_.min_confidence);
    history_.best_confidence = std::max(history_.best_confidence.value_or(0), detection.confidence);
  }
  if (!history_.has_source) {
    const auto note_name = [&](const char* name) {
      if (name != nullptr && history_.others.size() < most_names) {
        history_.others.insert(std::string(name).substr(0, 40));
      }
    };
    for (const TableView& table : results_on(frame.buffer)) {
      if (is_of_kind(table, ResultKind::boxes)) {
        note_name(element_of(table));
      }
    }
    for (const DetectionEntry& entry : detections_on(frame.buffer)) {
      note_name(g_quark_to_string(entry.type));
    }
    for (const GstVideoRegionOfInterestMeta* region : regions_on(frame.buffer)) {
      note_name(g_quark_to_string(region->roi_type));
    }
  }
  // A source that is there may have nothing to show for hours.
  if ((!history_.has_source || !detections_.empty()) && ++history_.frames >= patience) {
    warn_if_unused(frame);
  }
}

void BoxSource::warn_if_unused(const Frame& frame) {
  if (history_.is_settled || history_.frames == 0) {
    return;
  }
  const std::string frames = std::to_string(history_.frames) + " frames";
  if (history_.best_confidence) {
    frame.warn(adopt(g_strdup_printf("No box in %s has reached min-confidence (%g), so nothing is "
                                     "counted. The best had %.3g",
                                     frames.c_str(), history_.min_confidence,
                                     double{*history_.best_confidence}))
                   .get());
  } else if (history_.has_source) {
    return;
  } else if (history_.source.empty()) {
    frame.warn("No source of boxes has appeared in " + frames +
               ", so nothing is counted. Put cudalabel or a detector before this element");
  } else {
    frame.warn("The source \"" + history_.source + "\" has not appeared in " + frames +
               ", so nothing is counted. They have " +
               (history_.others.empty() ? "no boxes" : "boxes of: " + listed(history_.others)));
  }
  history_.is_settled = true;
}

}  // namespace cudavision
