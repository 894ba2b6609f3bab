// SPDX-License-Identifier: LGPL-2.1-or-later
// Properties, each declared once: as a row that names a member of a settings struct. The member's
// initialiser is the default.
#pragma once

#include <gst/gst.h>

#include <functional>
#include <mutex>
#include <type_traits>
#include <vector>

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
};

template <class Settings>
using Properties = std::vector<Property<Settings>>;

inline GParamFlags property_flags(Mutable when) {
  return static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                  (when == Mutable::when_stopped
                                       ? GST_PARAM_MUTABLE_READY
                                       : GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE));
}

template <class Settings>
Property<Settings> number(double Settings::* member, double least, double most, PropertyText text,
                          Mutable when = Mutable::while_playing) {
  return {[=] {
            return g_param_spec_double(text.name, text.nick, text.blurb, least, most,
                                       Settings{}.*member, property_flags(when));
          },
          [=](Settings& to, const GValue* value) { to.*member = g_value_get_double(value); },
          [=](const Settings& from, GValue* value) { g_value_set_double(value, from.*member); }};
}

template <class Settings>
Property<Settings> number(int Settings::* member, int least, int most, PropertyText text,
                          Mutable when = Mutable::while_playing) {
  return {[=] {
            return g_param_spec_int(text.name, text.nick, text.blurb, least, most,
                                    Settings{}.*member, property_flags(when));
          },
          [=](Settings& to, const GValue* value) { to.*member = g_value_get_int(value); },
          [=](const Settings& from, GValue* value) { g_value_set_int(value, from.*member); }};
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

/// The values of one class's properties, by GObject property id.
class PropertyStore {
 public:
  virtual ~PropertyStore() = default;
  virtual void set(guint id, const GValue* value) = 0;
  virtual void get(guint id, GValue* value) const = 0;
};

/// Settings that the application may change while the streaming thread takes snapshots.
template <class Settings>
class SettingsStore final : public PropertyStore {
 public:
  static void install(GObjectClass* owner) {
    guint id = 0;
    for (const Property<Settings>& property : table()) {
      g_object_class_install_property(owner, ++id, property.make_spec());
    }
  }

  void set(guint id, const GValue* value) override {
    const std::lock_guard lock(mutex_);
    table()[id - 1].set(settings_, value);
  }

  void get(guint id, GValue* value) const override {
    const std::lock_guard lock(mutex_);
    table()[id - 1].get(settings_, value);
  }

  [[nodiscard]] Settings snapshot() const {
    const std::lock_guard lock(mutex_);
    return settings_;
  }

 private:
  static const Properties<Settings>& table() {
    static const Properties<Settings> properties = Settings::properties();
    return properties;
  }

  mutable std::mutex mutex_;
  Settings settings_;
};

}  // namespace cudavision
