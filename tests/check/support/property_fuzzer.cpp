// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/property_fuzzer.h"

#include <algorithm>
#include <span>

namespace cudavision::test {
namespace {

/// With those of the properties that analysers share.
FuzzLimits limits_of(const std::string& factory) {
  FuzzLimits limits = descriptor_of(factory).fuzz;
  limits.ranges.insert({"max-items", {0, 40}});
  limits.values.insert(
      {"roi", {"", "3,2,40,30", "-9,-9,20,200", "500,500,8,8", "1,1,1,1", "1,2,3"}});
  return limits;
}

bool can_vary(const GParamSpec* spec, const FuzzLimits& limits) {
  return (spec->flags & GST_PARAM_MUTABLE_PLAYING) != 0 &&
         (spec->value_type != G_TYPE_STRING || limits.values.contains(spec->name));
}

double random_number(const char* name, double min, double max, const FuzzLimits& limits,
                     Random& random) {
  std::pair range{-40, 300};
  if (const auto limited = limits.ranges.find(name); limited != limits.ranges.end()) {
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

void set_at_random(GstElement* element, GParamSpec* spec, const FuzzLimits& limits,
                   Random& random) {
  const auto set = [&](auto value) { g_object_set(element, spec->name, value, nullptr); };
  const auto number = [&](auto* range) {
    return static_cast<decltype(range->minimum)>(
        random_number(spec->name, range->minimum, range->maximum, limits, random));
  };
  if (const auto listed = limits.values.find(spec->name); listed != limits.values.end()) {
    gst_util_set_object_arg(G_OBJECT(element), spec->name, random.pick(listed->second));
  } else if (G_IS_PARAM_SPEC_INT(spec)) {
    set(number(G_PARAM_SPEC_INT(spec)));
  } else if (G_IS_PARAM_SPEC_DOUBLE(spec)) {
    set(number(G_PARAM_SPEC_DOUBLE(spec)));
  } else if (G_IS_PARAM_SPEC_BOOLEAN(spec)) {
    set(random.between(FALSE, TRUE));
  } else if (G_IS_PARAM_SPEC_ENUM(spec)) {
    const GEnumClass* choices = G_PARAM_SPEC_ENUM(spec)->enum_class;
    set(choices->values[random.seed() % choices->n_values].value);
  } else if (G_IS_PARAM_SPEC_FLAGS(spec)) {
    set(static_cast<guint>(random.seed()) & G_PARAM_SPEC_FLAGS(spec)->flags_class->mask);
  } else {
    g_error("The property fuzzer knows no values of %s: list some in the descriptor", spec->name);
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

/// No position in time: GstBaseTransform answers that from its segment without a lock, and logs a
/// critical message if a flush comes between its check and its use.
void query_at_random(GstElement* element, Random& random) {
  const auto pad = adopt(gst_element_get_static_pad(element, random.one_in(2) ? "src" : "sink"));
  const auto query = adopt(random.one_in(8)            ? gst_query_new_caps(nullptr)
                           : random.one_in(2)          ? gst_query_new_context("gst.cuda.context")
                           : GST_PAD_IS_SRC(pad.get()) ? gst_query_new_latency()
                                                       : gst_query_new_position(GST_FORMAT_BYTES));
  gst_pad_query(pad.get(), query.get());
}

}  // namespace

PropertyFuzzer::PropertyFuzzer(const Pipeline& pipeline, unsigned seed) : random_(seed) {
  for (GstElement* element : pipeline.elements_of_the_plugin()) {
    const std::string factory = GST_OBJECT_NAME(gst_element_get_factory(element));
    const FuzzLimits& limits = limits_.emplace(factory, limits_of(factory)).first->second;
    guint count = 0;
    GParamSpec** specs = g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
    for (GParamSpec* spec : std::span(specs, count)) {
      if (can_vary(spec, limits)) {
        properties_.push_back({element, spec, &limits, value_of(element, spec)});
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
    set_at_random(property.element, property.spec, *property.limits, random_);
  }
}

}  // namespace cudavision::test
