// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns a struct with an identity, settings and a process() function into a GStreamer element.
#pragma once

#include <gst/gst.h>

#include <memory>

#include "gst/algorithm.h"

namespace cudavision {

struct Identity {
  const char* name;
  const char* type_name;
  const char* long_name;
  const char* classification;
  const char* description;
};

struct ElementDefinition {
  Identity identity;
  void (*install_properties)(GObjectClass*);
  std::unique_ptr<Algorithm> (*make_algorithm)();
};

/// Registers a subclass of GstCudaVisionTransform. `definition` must live as long as the process.
bool register_definition(GstPlugin* plugin, const ElementDefinition& definition);

template <class Element>
class AlgorithmOf final : public Algorithm {
 public:
  using Store = SettingsStore<typename Element::Settings>;

  PropertyStore& properties() override { return settings_; }
  void process(const Frame& frame) override { element_.process(settings_.snapshot(), frame); }

 private:
  Store settings_;
  Element element_;
};

template <class Element>
gboolean register_element(GstPlugin* plugin) {
  static constexpr ElementDefinition definition{
      Element::identity, AlgorithmOf<Element>::Store::install,
      []() -> std::unique_ptr<Algorithm> { return std::make_unique<AlgorithmOf<Element>>(); }};
  return register_definition(plugin, definition);
}

}  // namespace cudavision
