// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/json_line.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace cudavision {
namespace {

/// Those that every result structure has, as opposed to an analyser's own.
bool is_common_field(std::string_view name) {
  constexpr std::array<std::string_view, 16> common = {
      "element",     "factory",         "kind",     "frame",       "utc",          "timestamp",
      "stream-time", "running-time",    "duration", "frame-width", "frame-height", "count",
      "columns",     "integer-columns", "table",    "items"};
  return name.starts_with("view-") || std::ranges::count(common, name) > 0;
}

void append_value(std::string& text, const GValue* value);

void append_members(std::string& text, const GstStructure* structure, bool with_common) {
  for (int n = 0; n < gst_structure_n_fields(structure); ++n) {
    const char* name = gst_structure_nth_field_name(structure, n);
    if (with_common || !is_common_field(name)) {
      append_json_string(text.append(text.ends_with('{') ? "" : ","), name);
      append_value(text += ':', gst_structure_get_value(structure, name));
    }
  }
}

void append_value(std::string& text, const GValue* value) {
  if (G_VALUE_HOLDS_DOUBLE(value)) {
    append_number(text, g_value_get_double(value), Column::Type::real, "null");
  } else if (G_VALUE_HOLDS_INT(value)) {
    text += std::to_string(g_value_get_int(value));
  } else if (G_VALUE_HOLDS_UINT(value)) {
    text += std::to_string(g_value_get_uint(value));
  } else if (G_VALUE_HOLDS_INT64(value)) {
    text += std::to_string(g_value_get_int64(value));
  } else if (G_VALUE_HOLDS_UINT64(value)) {
    text += std::to_string(g_value_get_uint64(value));
  } else if (G_VALUE_HOLDS_BOOLEAN(value)) {
    text += g_value_get_boolean(value) ? "true" : "false";
  } else if (G_VALUE_HOLDS_STRING(value) && g_value_get_string(value) != nullptr) {
    append_json_string(text, g_value_get_string(value));
  } else if (GST_VALUE_HOLDS_ARRAY(value)) {
    text += '[';
    for (guint n = 0; n < gst_value_array_get_size(value); ++n) {
      append_value(text.append(n == 0 ? "" : ","), gst_value_array_get_value(value, n));
    }
    text += ']';
  } else if (GST_VALUE_HOLDS_STRUCTURE(value) && gst_value_get_structure(value) != nullptr) {
    append_members(text += '{', gst_value_get_structure(value), true);
    text += '}';
  } else {
    text += "null";
  }
}

void append_items(JsonLine& line, const TableView& table, std::span<const Condition> conditions) {
  std::vector<std::pair<std::size_t, const Condition*>> tests;
  for (const Condition& condition : conditions) {
    if (const std::optional<std::size_t> column = table.column(condition.column)) {
      tests.emplace_back(*column, &condition);
    }
  }
  // An application's table may have any names.
  std::vector<Column> columns = table.columns();
  for (Column& column : columns) {
    std::string quoted;
    append_json_string(quoted, column.name);
    column.name = quoted.substr(1, quoted.size() - 2);
  }
  for (std::size_t r = 0; r < table.row_count(); ++r) {
    if (std::ranges::all_of(
            tests, [&](const auto& test) { return test.second->holds(table.at(r, test.first)); })) {
      append_json_item(line.text.append(line.text.ends_with('[') ? "" : ","), columns,
                       table.row(r));
      ++line.row_count;
    }
  }
}

/// Elements in different bins may have one name.
std::string unique_name(const GstStructure* result, std::set<std::string>& taken) {
  const char* instance = gst_structure_get_string(result, "element");
  const std::string stem = instance != nullptr ? instance : gst_structure_get_name(result);
  std::string name = stem;
  for (int n = 2; !taken.insert(name).second; ++n) {
    name = stem + '#' + std::to_string(n);
  }
  return name;
}

}  // namespace

JsonLine json_line(const FrameStamp& stamp, std::span<const TableView> tables,
                   std::span<const Condition> conditions) {
  JsonLine line;
  std::string& text = line.text;
  append_json_start(text, stamp);
  text += ",\"results\":{";
  std::set<std::string> names;
  for (const TableView& table : tables) {
    text += names.empty() ? "" : ",";
    append_json_string(text, unique_name(table.structure(), names));
    append_json_string(text += ":{\"factory\":", gst_structure_get_name(table.structure()));
    text += ",\"kind\":";
    if (const std::optional<ResultKind> kind = table.declared_kind()) {
      append_json_string(text, name_of(*kind));
    } else {
      text += "null";
    }
    text += ",\"items\":[";
    append_items(line, table, conditions);
    append_members(text += ']', table.structure(), false);
    text += '}';
  }
  text += "}}\n";
  return line;
}

}  // namespace cudavision
