// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "gst/properties/properties.h"

namespace cudavision {

/// The values of one class's properties, by GObject property id. Any thread may call.
class PropertyStore {
 public:
  PropertyStore(const PropertyStore&) = delete;
  PropertyStore& operator=(const PropertyStore&) = delete;

  /// Between start() and stop(), `owner` warns and keeps the old value if the new one is of no use.
  void set(GstElement* owner, guint id, const GValue* value, GParamSpec* spec);
  void get(guint id, GValue* value) const;
  /// Throws Error if a value is of no use.
  void start();
  void stop();

  /// Whether a property has taken another value since the last take().
  [[nodiscard]] bool changed() const { return changed_; }

 protected:
  PropertyStore(const Properties& table, void* settings) : table_(table), settings_(settings) {}
  ~PropertyStore() = default;

  static void install(const Properties& table, GObjectClass* owner);

  mutable std::mutex mutex_;
  std::atomic<bool> changed_ = false;

 private:
  struct Refusal {
    GParamSpec* spec;
    std::string problem;
  };

  [[nodiscard]] void* member(guint id) const;
  void assign(guint id, const GValue* value, GParamSpec* spec);

  const Properties& table_;
  void* settings_;
  std::map<guint, Refusal> refused_;  ///< Values of no use that were set while stopped.
  bool running_ = false;
};

/// Settings that the application may change while the streaming thread takes snapshots.
template <class Settings>
class SettingsStore final : public PropertyStore {
 public:
  SettingsStore() : PropertyStore(table(), &values_) {}

  static void install(GObjectClass* owner) { PropertyStore::install(table(), owner); }

  [[nodiscard]] Settings snapshot() const {
    const std::lock_guard lock(mutex_);
    return values_;
  }

  /// What `inspect` makes of the settings, without a copy of them.
  [[nodiscard]] auto read(const auto& inspect) const {
    const std::lock_guard lock(mutex_);
    return inspect(values_);
  }

  Settings take() {
    const std::lock_guard lock(mutex_);
    changed_ = false;
    return values_;
  }

  /// Lets `write` fill in the read-only properties.
  void publish(const auto& write) {
    const std::lock_guard lock(mutex_);
    write(values_);
  }

  /// The same for a setting that comes from the stream.
  void change(const auto& write) {
    publish(write);
    changed_ = true;
  }

 private:
  static const Properties& table() {
    static const Properties properties = Settings::properties();
    return properties;
  }

  Settings values_;
};

}  // namespace cudavision
