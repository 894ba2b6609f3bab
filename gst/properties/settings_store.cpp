// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/properties/settings_store.h"

#include <utility>

#include "gst/util/debug.h"
#include "gst/util/messages.h"
#include "gst/util/ref.h"

namespace cudavision {
namespace {

class PropertyValue {
 public:
  PropertyValue(const PropertyStore& store, guint id, const GParamSpec* spec) {
    store.get(id, g_value_init(&value_, spec->value_type));
  }
  ~PropertyValue() { g_value_unset(&value_); }
  PropertyValue(const PropertyValue&) = delete;
  PropertyValue& operator=(const PropertyValue&) = delete;

  [[nodiscard]] const GValue* get() const { return &value_; }

 private:
  GValue value_ = G_VALUE_INIT;
};

}  // namespace

void PropertyStore::install(const Properties& table, GObjectClass* owner) {
  guint id = 0;
  for (const Property& property : table) {
    g_object_class_install_property(owner, ++id, property.make_spec());
  }
}

void* PropertyStore::member(guint id) const {
  return static_cast<char*>(settings_) + table_[id - 1].offset;
}

void PropertyStore::set(GstElement* owner, guint id, const GValue* value, GParamSpec* spec) {
  const auto counts_again = table_[id - 1].counts_again;
  try {
    if ((counts_again != nullptr && counts_again(value)) ||
        g_param_values_cmp(spec, PropertyValue(*this, id, spec).get(), value) != 0) {
      assign(id, value, spec);
    }
    GST_DEBUG_OBJECT(owner, "%s = %s", spec->name, adopt(g_strdup_value_contents(value)).get());
  } catch (const std::exception& error) {
    warn(owner, Error::Kind::settings, std::string(error.what()) + ". The old value stays.");
  }
}

void PropertyStore::assign(guint id, const GValue* value, GParamSpec* spec) {
  // Before the lock, or the stream and every reader would wait while a file is decoded.
  const Assignment assignment = table_[id - 1].parse(value);
  const std::lock_guard lock(mutex_);
  if (running_ && (spec->flags & GST_PARAM_MUTABLE_READY) != 0) {
    throw Error(Error::Kind::settings,
                std::string(spec->name) + " changes only while the element is stopped");
  }
  if (assignment.problem.empty()) {
    refused_.erase(id);
  } else if (running_) {
    throw Error(Error::Kind::settings, assignment.problem);
  } else {
    refused_[id] = {spec, assignment.problem};
  }
  assignment.store(member(id));
  changed_ = true;
}

void PropertyStore::get(guint id, GValue* value) const {
  const std::lock_guard lock(mutex_);
  table_[id - 1].get(member(id), value);
}

void PropertyStore::start() {
  std::unique_lock lock(mutex_);
  const std::map<guint, Refusal> refused = refused_;
  lock.unlock();
  // A file that a value names may have come meanwhile.
  for (const auto& [id, refusal] : refused) {
    assign(id, PropertyValue(*this, id, refusal.spec).get(), refusal.spec);
  }
  lock.lock();
  if (!refused_.empty()) {
    throw Error(Error::Kind::settings, refused_.begin()->second.problem);
  }
  running_ = true;
}

void PropertyStore::stop() {
  const std::lock_guard lock(mutex_);
  running_ = false;
}

}  // namespace cudavision
