// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/properties/properties.h"

#include <cstring>

namespace cudavision {
namespace {

GParamFlags flags_for(Mutable when, bool controllable = true) {
  const int live = GST_PARAM_MUTABLE_PLAYING | (controllable ? GST_PARAM_CONTROLLABLE : 0);
  return static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                  (when == Mutable::when_stopped ? GST_PARAM_MUTABLE_READY : live));
}

constexpr auto read_only = static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

const char* string_in(const GValue* value) {
  const char* string = g_value_get_string(value);
  return string != nullptr ? string : "";
}

/// Members are copied as bytes, so that an int can stand for any enum.
template <class Value, auto GetValue, auto SetValue>
Property scalar(std::ptrdiff_t offset, std::function<GParamSpec*()> make_spec) {
  return {offset, std::move(make_spec),
          [](const GValue* given) {
            return Assignment{[value = static_cast<Value>(GetValue(given))](void* member) {
              std::memcpy(member, &value, sizeof value);
            }};
          },
          [](const void* member, GValue* result) {
            Value value{};
            std::memcpy(&value, member, sizeof value);
            SetValue(result, value);
          }};
}

}  // namespace

Property number(Member<double> member, double min, double max, PropertyText text, Mutable when) {
  return scalar<double, g_value_get_double, g_value_set_double>(member.offset, [=] {
    return g_param_spec_double(text.name, text.nick, text.blurb, min, max, *member.initial,
                               flags_for(when));
  });
}

Property number(Member<int> member, int min, int max, PropertyText text, Mutable when) {
  return scalar<int, g_value_get_int, g_value_set_int>(member.offset, [=] {
    return g_param_spec_int(text.name, text.nick, text.blurb, min, max, *member.initial,
                            flags_for(when));
  });
}

Property flag(Member<bool> member, PropertyText text) {
  return scalar<bool, g_value_get_boolean, g_value_set_boolean>(member.offset, [=] {
    return g_param_spec_boolean(text.name, text.nick, text.blurb, *member.initial,
                                flags_for(Mutable::while_playing));
  });
}

Property readout(Member<guint64> member, PropertyText text) {
  Property property = scalar<guint64, g_value_get_uint64, g_value_set_uint64>(member.offset, [=] {
    return g_param_spec_uint64(text.name, text.nick, text.blurb, 0, G_MAXUINT64, 0, read_only);
  });
  property.parse = nullptr;
  return property;
}

Property readout(Member<double> member, PropertyText text) {
  Property property = scalar<double, g_value_get_double, g_value_set_double>(member.offset, [=] {
    return g_param_spec_double(text.name, text.nick, text.blurb, 0, G_MAXDOUBLE, 0, read_only);
  });
  property.parse = nullptr;
  return property;
}

Property text_readout(std::ptrdiff_t offset, decltype(Property::get) get, PropertyText text) {
  return {offset,
          [=] { return g_param_spec_string(text.name, text.nick, text.blurb, nullptr, read_only); },
          nullptr, get};
}

Property restricted(Property property, std::string (*problem_with)(int)) {
  property.parse = [parse = std::move(property.parse), problem_with](const GValue* value) {
    return Assignment{parse(value).store, problem_with(g_value_get_int(value))};
  };
  return property;
}

Property repeatable(Property property) {
  property.counts_again = [](const GValue* /*value*/) { return true; };
  return property;
}

Property enum_property(std::ptrdiff_t offset, int initial, GType type, PropertyText text,
                       Mutable when) {
  return scalar<int, g_value_get_enum, g_value_set_enum>(offset, [=] {
    return g_param_spec_enum(text.name, text.nick, text.blurb, type, initial, flags_for(when));
  });
}

Property flag_set(Member<unsigned> member, GType type, PropertyText text) {
  return scalar<unsigned, g_value_get_flags, g_value_set_flags>(member.offset, [=] {
    return g_param_spec_flags(text.name, text.nick, text.blurb, type, *member.initial,
                              flags_for(Mutable::while_playing, false));
  });
}

Property list_property(std::ptrdiff_t offset, const char* initial, const ListReader& read,
                       decltype(Property::get) get, ListForm form, PropertyText text,
                       Mutable when) {
  const auto parse = [=](const GValue* value) {
    const std::string given = string_in(value);
    const bool is_list = form.shown != nullptr;
    try {
      return read(given, is_list && names_list_file(given) ? read_list_file(given, form) : given);
    } catch (const Error& error) {
      const std::string rule = is_list ? std::string(" must have the form ") + form.shown : "";
      return Assignment{read(given, "").store, text.name + rule + ": " + error.what()};
    }
  };
  return {offset,
          [=] {
            return g_param_spec_string(text.name, text.nick, text.blurb, initial,
                                       flags_for(when, false));
          },
          parse, get,
          // The file may have changed.
          [](const GValue* value) { return names_list_file(string_in(value)); }};
}

}  // namespace cudavision
