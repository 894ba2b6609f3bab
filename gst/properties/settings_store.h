// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <mutex>
#include <string>

#include "gst/properties/properties.h"

namespace cudavision {

/// The values of one class's properties, by GObject property id.
class PropertyStore {
 public:
  virtual ~PropertyStore() = default;
  /// Between start() and stop(), throws Error and keeps the old value if the new one is of no use.
  virtual void set(guint id, const GValue* value, GParamSpec* spec) = 0;
  virtual void get(guint id, GValue* value) const = 0;
  /// Throws Error if a value is of no use.
  virtual void start() = 0;
  virtual void stop() = 0;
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

  void set(guint id, const GValue* value, GParamSpec* spec) override {
    const Property<Settings>& property = table()[id - 1];
    const std::lock_guard lock(mutex_);
    if (!property.repeats_count && holds(property, value, spec)) {
      return;
    }
    if (running_ && (spec->flags & GST_PARAM_MUTABLE_READY) != 0) {
      throw Error(Error::Kind::settings,
                  std::string(spec->name) + " changes only while the element is stopped");
    }
    Settings changed = settings_;
    property.set(changed, value);
    if (running_) {
      check(changed);
    }
    settings_ = std::move(changed);
    changed_ = true;
  }

  void get(guint id, GValue* value) const override {
    const std::lock_guard lock(mutex_);
    table()[id - 1].get(settings_, value);
  }

  void start() override {
    const std::lock_guard lock(mutex_);
    for (const Property<Settings>& property : table()) {
      if (property.retry) {
        property.retry(settings_);
      }
    }
    check(settings_);
    running_ = true;
  }

  void stop() override {
    const std::lock_guard lock(mutex_);
    running_ = false;
  }

  [[nodiscard]] Settings snapshot() const {
    const std::lock_guard lock(mutex_);
    return settings_;
  }

  /// Whether a property has taken another value since the last take().
  [[nodiscard]] bool changed() const { return changed_; }

  Settings take() {
    const std::lock_guard lock(mutex_);
    changed_ = false;
    return settings_;
  }

  /// Lets `write` fill in the read-only properties.
  void publish(const auto& write) {
    const std::lock_guard lock(mutex_);
    write(settings_);
  }

 private:
  static const Properties<Settings>& table() {
    static const Properties<Settings> properties = Settings::properties();
    return properties;
  }

  bool holds(const Property<Settings>& property, const GValue* value, GParamSpec* spec) const {
    GValue current = G_VALUE_INIT;
    property.get(settings_, g_value_init(&current, spec->value_type));
    const bool same = g_param_values_cmp(spec, &current, value) == 0;
    g_value_unset(&current);
    return same;
  }

  static void check(const Settings& settings) {
    for (const Property<Settings>& property : table()) {
      if (property.check) {
        property.check(settings);
      }
    }
  }

  mutable std::mutex mutex_;
  Settings settings_;
  bool running_ = false;
  std::atomic<bool> changed_ = false;
};

}  // namespace cudavision
