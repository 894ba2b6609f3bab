// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns a struct into a GStreamer element. algorithm.h says what the struct has.
#pragma once

#include <gst/gst.h>

#include <memory>

#include "gst/base/algorithm.h"
#include "gst/video/size.h"

namespace cudavision {

struct ElementMetadata {
  const char* name;
  const char* type_name;
  const char* long_name;
  const char* classification;
  const char* description;
  /// Gives the element the action signal `reset`, which pushes the frames that it holds and then
  /// calls its reset(), before the next frame.
  bool has_reset_signal = false;
};

struct ElementDefinition {
  ElementMetadata metadata;
  bool analyses;
  void (*install_properties)(GObjectClass*);
  std::unique_ptr<Algorithm> (*make_algorithm)();
};

/// Registers a subclass of GstCudaVisionTransform. `definition` must live as long as the process.
bool register_definition(GstPlugin* plugin, const ElementDefinition& definition);

template <class Element>
gboolean register_element(GstPlugin* plugin) {
  static constexpr ElementDefinition definition{
      Element::metadata, Analyser<Element>, SettingsStore<typename Element::Settings>::install,
      []() -> std::unique_ptr<Algorithm> { return std::make_unique<AlgorithmOf<Element>>(); }};
  return register_definition(plugin, definition);
}

}  // namespace cudavision
