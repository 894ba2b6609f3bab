// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/interface_facts.h"

#include <glib/gstdio.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <set>
#include <span>

#include "tests/check/support/harness.h"
#include "tests/check/support/parts.h"
#include "tests/check/support/results.h"

namespace cudavision::test {
namespace {

void append(std::string& words, const std::string& word) {
  words += (words.empty() ? "" : " ") + word;
}

std::string number_text(auto number) {
  char digits[32];
  return {digits, std::to_chars(digits, std::end(digits), number).ptr};
}

std::string value_text(const GValue* value) {
  if (G_VALUE_HOLDS_STRING(value)) {
    const char* text = g_value_get_string(value);
    return text != nullptr ? std::string("\"").append(text).append("\"") : "null";
  }
  return G_VALUE_HOLDS_DOUBLE(value) ? number_text(g_value_get_double(value))
                                     : adopt(gst_value_serialize(value)).get();
}

std::string range_text(GParamSpec* spec) {
  const auto ends = [](const auto* range) {
    return " range=" + number_text(range->minimum) + ".." + number_text(range->maximum);
  };
  return G_IS_PARAM_SPEC_INT(spec)      ? ends(G_PARAM_SPEC_INT(spec))
         : G_IS_PARAM_SPEC_UINT(spec)   ? ends(G_PARAM_SPEC_UINT(spec))
         : G_IS_PARAM_SPEC_UINT64(spec) ? ends(G_PARAM_SPEC_UINT64(spec))
         : G_IS_PARAM_SPEC_DOUBLE(spec) ? ends(G_PARAM_SPEC_DOUBLE(spec))
                                        : "";
}

void add_property(Facts& facts, GstElement* element, GParamSpec* spec) {
  constexpr std::pair<unsigned, const char*> flags[] = {{G_PARAM_READABLE, "read"},
                                                        {G_PARAM_WRITABLE, "write"},
                                                        {G_PARAM_CONSTRUCT_ONLY, "construct-only"},
                                                        {GST_PARAM_CONTROLLABLE, "control"},
                                                        {GST_PARAM_MUTABLE_READY, "ready"},
                                                        {GST_PARAM_MUTABLE_PAUSED, "paused"},
                                                        {GST_PARAM_MUTABLE_PLAYING, "playing"}};
  GValue value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(element), spec->name, &value);
  std::string& text = facts[std::string("property ") + spec->name];
  text = g_type_name(spec->value_type) + (" default=" + value_text(&value)) + range_text(spec);
  g_value_unset(&value);
  for (const auto& [flag, word] : flags) {
    if ((spec->flags & flag) != 0) {
      append(text, word);
    }
  }
  if (G_IS_PARAM_SPEC_ENUM(spec)) {
    const GEnumClass* choices = G_PARAM_SPEC_ENUM(spec)->enum_class;
    for (const GEnumValue& choice : std::span(choices->values, choices->n_values)) {
      append(facts[std::string("choices ") + spec->name],
             choice.value_nick + ("=" + number_text(choice.value)));
    }
  }
}

void add_signals(Facts& facts, GType type) {
  guint count = 0;
  guint* ids = g_signal_list_ids(type, &count);
  for (const guint id : std::span(ids, count)) {
    GSignalQuery signal;
    g_signal_query(id, &signal);
    std::string& text = facts[std::string("signal ") + signal.signal_name];
    text = (signal.signal_flags & G_SIGNAL_ACTION) != 0 ? "action" : "notification";
    append(text, std::string("returns=") + g_type_name(signal.return_type));
    for (const GType parameter : std::span(signal.param_types, signal.n_params)) {
      append(text, g_type_name(parameter));
    }
  }
  g_free(ids);
}

void add_pad_template(Facts& facts, const GstPadTemplate* pad) {
  const std::string name = pad->name_template;
  facts["pad " + name] = pad->presence == GST_PAD_ALWAYS ? "always" : "not-always";
  std::set<std::string> sizes;
  for (guint i = 0; i < gst_caps_get_size(pad->caps); ++i) {
    const GstStructure* caps = gst_caps_get_structure(pad->caps, i);
    const auto memory = adopt(gst_caps_features_to_string(gst_caps_get_features(pad->caps, i)));
    std::string& names = facts["formats " + name + " " + memory.get()];
    const GValue* formats = gst_structure_get_value(caps, "format");
    if (!GST_VALUE_HOLDS_LIST(formats)) {
      append(names, g_value_get_string(formats));
    }
    for (guint n = 0; GST_VALUE_HOLDS_LIST(formats) && n < gst_value_list_get_size(formats); ++n) {
      append(names, g_value_get_string(gst_value_list_get_value(formats, n)));
    }
    sizes.insert(value_text(gst_structure_get_value(caps, "width")) + "x" +
                 value_text(gst_structure_get_value(caps, "height")));
  }
  for (const std::string& size : sizes) {
    append(facts["sizes " + name], size);
  }
}

/// Blocks of random brightness, twice.
Ref<GstBuffer> second_output(const std::string& chain) {
  const Harness harness(chain);
  const Samples picture = random_samples("GRAY8", 96, 64);
  harness.set_caps(picture.caps());
  fail_unless(harness.transform(timed(picture, 0)) != nullptr);
  return harness.transform(timed(picture, 40 * GST_MSECOND));
}

std::string replaced(const std::string& text, const char* pattern, const char* replacement) {
  GRegex* regex = g_regex_new(pattern, {}, {}, nullptr);
  const auto result = adopt(g_regex_replace(regex, text.c_str(), -1, 0, replacement, {}, nullptr));
  g_regex_unref(regex);
  return result.get();
}

std::string without_values(const std::string& line) {
  const std::string reals = replaced(line, R"(-?\b\d+(\.\d+(e[-+]\d+)?|e[-+]\d+))", "0.0");
  return replaced(reals, R"(-?\b\d+)", "0");
}

std::vector<std::string> lines_written(std::string chain, const std::string& extension) {
  gchar* name = nullptr;
  const std::string pattern = "cudavision-XXXXXX." + extension;
  fail_unless(g_close(g_file_open_tmp(pattern.c_str(), &name, nullptr), nullptr));
  const std::string path = adopt(name).get();
  second_output(chain.insert(std::min(chain.find(' '), chain.size()), " location=\"" + path + '"'));
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    lines.push_back(line);
  }
  g_remove(path.c_str());
  return lines;
}

void add_files(Facts& facts, const std::string& chain) {
  const std::vector<std::string> csv = lines_written(chain, "csv");
  facts["csv-header"] = csv.at(0);
  const auto row = std::ranges::find_if(csv, [](auto& line) { return line.starts_with("1,"); });
  facts["csv-row"] = row != csv.end() ? without_values(*row) : "none";

  const std::string json = without_values(lines_written(chain, "jsonl").at(1));
  facts["jsonl-start"] = json.substr(0, json.find_first_of("}]"));
  facts["jsonl-end"] = json.substr(json.find_last_not_of("}]") + 1);
}

}  // namespace

Facts facts_of_element(const std::string& factory) {
  GstElement* made = gst_element_factory_make(factory.c_str(), nullptr);
  if (made == nullptr) {
    return {};
  }
  const auto element = adopt(GST_ELEMENT(gst_object_ref_sink(made)));
  Facts facts{{"type", G_OBJECT_TYPE_NAME(made)}};
  guint count = 0;
  GParamSpec** specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(made), &count);
  for (GParamSpec* spec : std::span(specs, count)) {
    if (spec->owner_type != GST_TYPE_OBJECT) {
      add_property(facts, made, spec);
    }
  }
  g_free(specs);
  for (GType type = G_OBJECT_TYPE(made); type != GST_TYPE_ELEMENT; type = g_type_parent(type)) {
    add_signals(facts, type);
  }
  for (const GList* link = gst_element_get_pad_template_list(made); link; link = link->next) {
    add_pad_template(facts, GST_PAD_TEMPLATE(link->data));
  }
  return facts;
}

Facts facts_of_results(const std::string& chain) {
  const Ref<GstBuffer> output = second_output(chain);
  const GstStructure* result = first_result(output);
  Facts facts{{"structure", gst_structure_get_name(result)}};
  for (int n = 0; n < gst_structure_n_fields(result); ++n) {
    const char* name = gst_structure_nth_field_name(result, n);
    facts[std::string("field ") + name] = g_type_name(gst_structure_get_field_type(result, name));
  }

  const GValue* items = gst_structure_get_value(result, "items");
  const GstStructure* item = gst_value_array_get_size(items) > 0
                                 ? gst_value_get_structure(gst_value_array_get_value(items, 0))
                                 : nullptr;
  for (const std::string& column : columns_of(result)) {
    const GType type = item ? gst_structure_get_field_type(item, column.c_str()) : G_TYPE_INVALID;
    append(facts["columns"], column + ":" + (type != G_TYPE_INVALID ? g_type_name(type) : "none"));
  }

  if (const auto* region = gst_buffer_get_video_region_of_interest_meta(output.get())) {
    facts["region-meta"] = g_quark_to_string(region->roi_type);
  }
  add_files(facts, chain);
  return facts;
}

}  // namespace cudavision::test
