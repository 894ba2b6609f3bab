// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/property_fuzzer.h"

#include <algorithm>
#include <map>
#include <span>

namespace cudavision::test {
namespace {

/// Numbers that decide the work, or that a frame can make an error of.
const std::map<std::string, std::pair<int, int>> affordable = {
    {"radius", {0, 6}},     {"sigma-space", {0, 4}}, {"iterations", {0, 3}},
    {"size", {1, 40}},      {"size-y", {0, 40}},     {"frames", {1, 5}},
    {"subset", {5, 21}},    {"grid-step", {12, 60}}, {"search-radius", {0, 6}},
    {"tiles", {1, 4}},      {"width", {0, 200}},     {"height", {0, 150}},
    {"max-items", {0, 40}}, {"bins", {1, 1100}},     {"max-matches", {1, 20}},
    {"depth", {0, 16}},     {"factor", {0, 3}},      {"min", {0, 1}},
};

/// Some are malformed. A list that is not here keeps its value.
const std::map<std::string, std::vector<const char*>> lists = {
    {"roi", {"", "3,2,40,30", "-9,-9,20,200", "500,500,8,8", "1,1,1,1", "1,2,3"}},
    {"mask", {"", "010,111,010", "1001", "10,01/01,10/11,00", "12"}},
    {"points", {"", "12,12", "20.5,14;-4,3;70,50", "x"}},
    {"boxes", {"", "2,3,20,14", "10,10,30,30;-8,40,24,24;900,0,16,16", "1,1,0,0"}},
    {"count-line", {"", "30,0,30,200", "0,0,99,70", "1,1,1,1"}},
    {"field-range", {"", "-1,1", "2,1"}},
};

bool can_vary(const GParamSpec* spec) {
  // A channel that the format lacks ends the stream.
  return (spec->flags & GST_PARAM_MUTABLE_PLAYING) != 0 && !g_str_equal(spec->name, "channel") &&
         (spec->value_type != G_TYPE_STRING || lists.contains(spec->name));
}

double random_number(const char* name, double min, double max, Random& random) {
  std::pair range{-40, 300};
  if (const auto limited = affordable.find(name); limited != affordable.end()) {
    range = limited->second;
  } else if (random.one_in(6)) {
    return random.one_in(2) ? min : max;
  }
  min = std::max<double>(min, range.first);
  max = std::min<double>(max, range.second);
  // Few steps, so that the ends and the middle come up.
  const int steps = random.one_in(3) ? 2 : 997;
  return min + (max - min) * random.between(0, steps) / steps;
}

void set_at_random(GstElement* element, GParamSpec* spec, Random& random) {
  const auto set = [&](auto value) { g_object_set(element, spec->name, value, nullptr); };
  const auto number = [&](auto* range) {
    return static_cast<decltype(range->minimum)>(
        random_number(spec->name, range->minimum, range->maximum, random));
  };
  if (G_IS_PARAM_SPEC_INT(spec)) {
    set(number(G_PARAM_SPEC_INT(spec)));
  } else if (G_IS_PARAM_SPEC_DOUBLE(spec)) {
    set(number(G_PARAM_SPEC_DOUBLE(spec)));
  } else if (G_IS_PARAM_SPEC_BOOLEAN(spec)) {
    set(random.between(FALSE, TRUE));
  } else if (G_IS_PARAM_SPEC_ENUM(spec)) {
    const GEnumClass* choices = G_PARAM_SPEC_ENUM(spec)->enum_class;
    const GEnumValue& choice = choices->values[random.seed() % choices->n_values];
    // The only template that fits every frame is flat, which zncc refuses.
    if (!g_str_equal(choice.value_nick, "zncc")) {
      set(choice.value);
    }
  } else {
    set(random.pick(lists.at(spec->name)));
  }
}

/// As gst_util_set_object_arg() takes it.
std::string value_of(GstElement* element, GParamSpec* spec) {
  GValue value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(element), spec->name, &value);
  const auto text = adopt(G_VALUE_HOLDS_STRING(&value) ? g_value_dup_string(&value)
                                                       : gst_value_serialize(&value));
  g_value_unset(&value);
  return text ? text.get() : "";
}

void query_at_random(GstElement* element, Random& random) {
  const auto pad = adopt(gst_element_get_static_pad(element, random.one_in(2) ? "src" : "sink"));
  const auto query = adopt(random.one_in(8)            ? gst_query_new_caps(nullptr)
                           : random.one_in(2)          ? gst_query_new_context("gst.cuda.context")
                           : GST_PAD_IS_SRC(pad.get()) ? gst_query_new_latency()
                                                       : gst_query_new_position(GST_FORMAT_TIME));
  gst_pad_query(pad.get(), query.get());
}

}  // namespace

PropertyFuzzer::PropertyFuzzer(const Pipeline& pipeline, unsigned seed) : random_(seed) {
  for (GstElement* element : pipeline.elements_of_the_plugin()) {
    guint count = 0;
    GParamSpec** specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
    for (GParamSpec* spec : std::span(specs, count)) {
      if (can_vary(spec)) {
        properties_.push_back({element, spec, value_of(element, spec)});
      }
    }
    g_free(specs);
  }
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      step();
      g_usleep(random_.between(0, 1000));
    }
  });
}

void PropertyFuzzer::restore() const {
  for (const Property& property : properties_) {
    gst_util_set_object_arg(G_OBJECT(property.element), property.spec->name,
                            property.first_value.c_str());
  }
}

void PropertyFuzzer::step() {
  const std::lock_guard lock(mutex_);
  const Property& property = random_.pick(properties_);
  const guint reset = g_signal_lookup("reset", G_OBJECT_TYPE(property.element));
  if (random_.one_in(6)) {
    query_at_random(property.element, random_);
  } else if (random_.one_in(6)) {
    value_of(property.element, property.spec);
  } else if (reset != 0 && random_.one_in(10)) {
    g_signal_emit(property.element, reset, 0);
  } else if (random_.one_in(3)) {
    // Or most frames would soon be blank.
    gst_util_set_object_arg(G_OBJECT(property.element), property.spec->name,
                            property.first_value.c_str());
  } else {
    set_at_random(property.element, property.spec, random_);
  }
}

}  // namespace cudavision::test
