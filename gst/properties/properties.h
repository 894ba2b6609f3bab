// SPDX-License-Identifier: LGPL-2.1-or-later
// Properties, each declared once: as a row that names a member of a settings struct. The member's
// initialiser is the default. Rows find their member by its offset, so that the code behind them is
// compiled once and not for every element.
#pragma once

#include <gst/gst.h>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "gst/properties/list_file.h"
#include "kernels/core/error.h"

namespace cudavision {

enum class Mutable { while_playing, when_stopped };

struct PropertyText {
  const char* name = nullptr;
  const char* nick = nullptr;
  const char* blurb = nullptr;
};

/// A value that has been parsed, ready to be stored in its member.
struct Assignment {
  std::function<void(void* member)> store;
  std::string problem = {};  ///< Why the value is of no use. An element never runs with one.
};

struct Property {
  std::ptrdiff_t offset = 0;
  std::function<GParamSpec*()> make_spec;
  /// May be slow, since it may read a file. Empty for a read-only property.
  std::function<Assignment(const GValue*)> parse;
  void (*get)(const void* member, GValue*) = nullptr;
  /// Whether setting this value is a change even if it has it already. Null for never.
  bool (*counts_again)(const GValue*) = nullptr;
};

using Properties = std::vector<Property>;

/// A member of a settings struct.
template <class Value>
struct Member {
  template <class Settings>
  Member(Value Settings::* member) {
    static const Settings defaults{};
    initial = &(defaults.*member);
    offset = reinterpret_cast<const char*>(initial) - reinterpret_cast<const char*>(&defaults);
  }

  const Value* initial;
  std::ptrdiff_t offset;
};

Property number(Member<double> member, double min, double max, PropertyText text,
                Mutable when = Mutable::while_playing);
Property number(Member<int> member, int min, int max, PropertyText text,
                Mutable when = Mutable::while_playing);
Property flag(Member<bool> member, PropertyText text);
/// A read-only count, which the element's publish() fills in.
Property readout(Member<guint64> member, PropertyText text);
/// The same for a measurement that is not negative.
Property readout(Member<double> member, PropertyText text);

Property text_readout(std::ptrdiff_t offset, decltype(Property::get) get, PropertyText text);

/// A read-only list, as a string with `;` between its items.
template <auto TextOf, class Settings, class Item>
Property list_readout(std::vector<Item> Settings::* member, PropertyText text) {
  const auto get = [](const void* source, GValue* value) {
    std::string all;
    for (const Item& item : *static_cast<const std::vector<Item>*>(source)) {
      all.append(all.empty() ? "" : ";").append(TextOf(item));
    }
    g_value_set_string(value, all.empty() ? nullptr : all.c_str());
  };
  return text_readout(Member<std::vector<Item>>(member).offset, get, text);
}

/// Refuses the values in a number's range for which `problem_with` gives a text.
Property restricted(Property property, std::string (*problem_with)(int));

/// For a list that is a command: setting it again has an effect, even with the same text.
Property repeatable(Property property);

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

Property enum_property(std::ptrdiff_t offset, int initial, GType type, PropertyText text,
                       Mutable when);

template <class Settings, class Enum>
  requires std::is_enum_v<Enum> && (sizeof(Enum) == sizeof(int))
Property choice(Enum Settings::* member, GType type, PropertyText text,
                Mutable when = Mutable::while_playing) {
  const Member<Enum> found(member);
  return enum_property(found.offset, static_cast<int>(*found.initial), type, text, when);
}

/// The same for flags, whose values are the bits.
template <class Flag>
GType flags_type(const char* name, std::initializer_list<EnumValue<Flag>> values) {
  static GFlagsValue* const table = g_new0(GFlagsValue, values.size() + 1);
  static const GType type = [&] {
    GFlagsValue* next = table;
    for (const EnumValue<Flag>& value : values) {
      *next++ = {static_cast<unsigned>(value.value), value.description, value.nick};
    }
    const GType registered = g_flags_register_static(name, table);
    gst_type_mark_as_plugin_api(registered, {});
    return registered;
  }();
  return type;
}

Property flag_set(Member<unsigned> member, GType type, PropertyText text);

inline bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\n\f\r") == std::string_view::npos;
}

/// A string property and what it means. A blank one means `Value{}`.
template <class Value>
struct Parsed {
  std::string text;
  Value value{};
  unsigned revision = 0;  ///< Differs after each change.
};

/// Gives what stores a text, with what the list `content` means.
using ListReader = std::function<Assignment(const std::string& text, std::string_view content)>;

Property list_property(std::ptrdiff_t offset, const char* initial, const ListReader& read,
                       decltype(Property::get) get, ListForm form, PropertyText text, Mutable when);

/// A string of the given `form`, which is null for a name. `parse` throws an Error that says
/// what is wrong with a text, in words that can follow a colon.
template <class Settings, class Value>
Property list(Parsed<Value> Settings::* member,
              std::type_identity_t<Value (*)(std::string_view)> parse, ListForm form,
              PropertyText text, Mutable when = Mutable::while_playing) {
  const auto read = [parse](const std::string& given, std::string_view content) {
    return Assignment{[given, value = is_blank(content) ? Value{} : parse(content)](void* target) {
      auto& parsed = *static_cast<Parsed<Value>*>(target);
      parsed = {given, value, parsed.revision + 1};
    }};
  };
  const auto get = [](const void* source, GValue* value) {
    const std::string& given = static_cast<const Parsed<Value>*>(source)->text;
    g_value_set_string(value, given.empty() ? nullptr : given.c_str());
  };
  const Member<Parsed<Value>> found(member);
  const std::string& initial = found.initial->text;
  return list_property(found.offset, initial.empty() ? nullptr : initial.c_str(), read, get, form,
                       text, when);
}

}  // namespace cudavision
