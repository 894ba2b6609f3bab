// SPDX-License-Identifier: LGPL-2.1-or-later
// Properties, each declared once: as a row that names a member of a settings struct. The member's
// initialiser is the default.
#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "kernels/core/error.h"

namespace cudavision {

enum class Mutable { while_playing, when_stopped };

struct PropertyText {
  const char* name = nullptr;
  const char* nick = nullptr;
  const char* blurb = nullptr;
};

template <class Settings>
struct Property {
  std::function<GParamSpec*()> make_spec;
  std::function<void(Settings&, const GValue*)> set;
  std::function<void(const Settings&, GValue*)> get;
  /// Throws Error if the value that was set is of no use. May be empty.
  std::function<void(const Settings&)> check = {};
  /// Reads a refused value again, since a file that it names may have come meanwhile.
  std::function<void(Settings&)> retry = nullptr;
  /// Whether setting the value that it already has is a change.
  bool repeats_count = false;
};

template <class Settings>
using Properties = std::vector<Property<Settings>>;

inline GParamFlags property_flags(Mutable when, bool controllable = true) {
  const int live = GST_PARAM_MUTABLE_PLAYING | (controllable ? GST_PARAM_CONTROLLABLE : 0);
  return static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                  (when == Mutable::when_stopped ? GST_PARAM_MUTABLE_READY : live));
}

template <class Settings>
Property<Settings> number(double Settings::* member, double min, double max, PropertyText text,
                          Mutable when = Mutable::while_playing) {
  return {[=] {
            return g_param_spec_double(text.name, text.nick, text.blurb, min, max,
                                       Settings{}.*member, property_flags(when));
          },
          [=](Settings& to, const GValue* value) { to.*member = g_value_get_double(value); },
          [=](const Settings& from, GValue* value) { g_value_set_double(value, from.*member); }};
}

template <class Settings>
Property<Settings> number(int Settings::* member, int min, int max, PropertyText text,
                          Mutable when = Mutable::while_playing) {
  return {[=] {
            return g_param_spec_int(text.name, text.nick, text.blurb, min, max, Settings{}.*member,
                                    property_flags(when));
          },
          [=](Settings& to, const GValue* value) { to.*member = g_value_get_int(value); },
          [=](const Settings& from, GValue* value) { g_value_set_int(value, from.*member); }};
}

template <class Settings>
Property<Settings> flag(bool Settings::* member, PropertyText text) {
  return {[=] {
            return g_param_spec_boolean(text.name, text.nick, text.blurb, Settings{}.*member,
                                        property_flags(Mutable::while_playing));
          },
          [=](Settings& to, const GValue* value) { to.*member = g_value_get_boolean(value); },
          [=](const Settings& from, GValue* value) { g_value_set_boolean(value, from.*member); }};
}

/// A read-only count, which the element's publish() fills in.
template <class Settings>
Property<Settings> readout(guint64 Settings::* member, PropertyText text) {
  return {[=] {
            return g_param_spec_uint64(
                text.name, text.nick, text.blurb, 0, G_MAXUINT64, 0,
                static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
          },
          {},
          [=](const Settings& from, GValue* value) { g_value_set_uint64(value, from.*member); }};
}

template <class Enum>
struct EnumValue {
  Enum value;
  const char* nick;
  const char* description;
};

/// The GType of `Enum`, registered by the first call.
template <class Enum>
GType enum_type(const char* name, std::initializer_list<EnumValue<Enum>> values) {
  // GLib keeps the pointer, so the table must outlive every destructor.
  static GEnumValue* const table = g_new0(GEnumValue, values.size() + 1);
  static const GType type = [&] {
    GEnumValue* next = table;
    for (const EnumValue<Enum>& value : values) {
      *next++ = {static_cast<int>(value.value), value.description, value.nick};
    }
    const GType registered = g_enum_register_static(name, table);
    gst_type_mark_as_plugin_api(registered, {});
    return registered;
  }();
  return type;
}

template <class Settings, class Enum>
  requires std::is_enum_v<Enum>
Property<Settings> choice(Enum Settings::* member, GType type, PropertyText text,
                          Mutable when = Mutable::while_playing) {
  return {[=] {
            return g_param_spec_enum(text.name, text.nick, text.blurb, type,
                                     static_cast<int>(Settings{}.*member), property_flags(when));
          },
          [=](Settings& to, const GValue* value) {
            to.*member = static_cast<Enum>(g_value_get_enum(value));
          },
          [=](const Settings& from, GValue* value) {
            g_value_set_enum(value, static_cast<int>(from.*member));
          }};
}

inline bool is_blank(std::string_view text) {
  return std::ranges::all_of(text, [](char character) { return g_ascii_isspace(character); });
}

/// A string property and what it means. A blank one means `Value{}`.
template <class Value>
struct Parsed {
  std::string text;
  Value value{};
  std::string problem;    ///< Why `text` was refused. An element never runs with one.
  unsigned revision = 0;  ///< Differs after each change.
};

/// A string of the given `form`, which is null for a file's name. `parse` throws an Error that says
/// what is wrong with a text, in words that can follow a colon.
template <class Settings, class Value>
Property<Settings> list(Parsed<Value> Settings::* member,
                        std::type_identity_t<Value (*)(std::string_view)> parse, const char* form,
                        PropertyText text, Mutable when = Mutable::while_playing) {
  const auto assign = [=](Settings& to, std::string given) {
    Parsed<Value>& parsed = to.*member = {std::move(given), {}, {}, (to.*member).revision + 1};
    try {
      if (!is_blank(parsed.text)) {
        parsed.value = parse(parsed.text);
      }
    } catch (const Error& error) {
      parsed.problem = error.what();
    }
  };
  return {[=] {
            return g_param_spec_string(text.name, text.nick, text.blurb, nullptr,
                                       property_flags(when, false));
          },
          [=](Settings& to, const GValue* value) {
            const char* given = g_value_get_string(value);
            assign(to, given != nullptr ? given : "");
          },
          [=](const Settings& from, GValue* value) {
            const std::string& given = (from.*member).text;
            g_value_set_string(value, given.empty() ? nullptr : given.c_str());
          },
          [=](const Settings& settings) {
            if (const std::string& problem = (settings.*member).problem; !problem.empty()) {
              const std::string rule = form ? std::string(" must have the form ") + form : "";
              throw Error(Error::Kind::settings, text.name + rule + ": " + problem);
            }
          },
          [=](Settings& settings) {
            if (!(settings.*member).problem.empty()) {
              assign(settings, (settings.*member).text);
            }
          }};
}

/// For a list that is a command: setting it again has an effect, even with the same text.
template <class Settings>
Property<Settings> repeatable(Property<Settings> property) {
  property.repeats_count = true;
  return property;
}

}  // namespace cudavision
