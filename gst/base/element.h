// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns a struct into a GStreamer element. The struct is made at start and destroyed at stop, with
// the CUDA context current, and has:
//
//   static constexpr ElementMetadata metadata;
//   struct Settings { ...; static Properties properties(); };
//   void process(const Settings&, const Frame&);
//
// An analyser has these in place of that process():
//
//   static std::vector<Column> columns(const Settings&);
//   void process(const Settings&, const Frame&, Results&);
//
// Any element may add:
//
//   static Plan plan(const Settings&);  // Throws Error for settings that do not go together.
//   static Size output_size(const Settings&);  // A side of 0 is the input's.
//   void reset();                       // After a flush or a change of caps.
//   void publish(Settings&) const;      // Fills in the read-only properties.
#pragma once

#include <gst/gst.h>

#include <memory>

#include "gst/base/algorithm.h"

namespace cudavision {

struct ElementMetadata {
  const char* name;
  const char* type_name;
  const char* long_name;
  const char* classification;
  const char* description;
  /// Gives the element the action signal `reset`, which calls its reset() before the next frame.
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
concept Analyser = requires { &Element::columns; };

template <class Element>
class AlgorithmOf final : public Algorithm {
 public:
  using Settings = typename Element::Settings;

  PropertyStore& properties() override { return store_; }
  [[nodiscard]] bool has_new_settings() const override { return store_.changed(); }

  [[nodiscard]] Size output_size() const override {
    if constexpr (requires { &Element::output_size; }) {
      return Element::output_size(store_.snapshot());
    }
    return {};
  }

  Plan adopt_settings() override {
    Settings next = store_.take();
    const Plan planned = plan(next);
    settings_ = std::move(next);
    return planned;
  }

  [[nodiscard]] std::vector<Column> columns() const override {
    if constexpr (Analyser<Element>) {
      return Element::columns(settings_);
    }
    return {};
  }

  void start() override {
    element_ = std::make_unique<Element>();
    publish();
  }

  void stop() override { element_.reset(); }

  void reset() override {
    if constexpr (requires { &Element::reset; }) {
      element_->reset();
    }
  }

  void process(const Frame& frame, [[maybe_unused]] Results* results) override {
    if constexpr (Analyser<Element>) {
      element_->process(settings_, frame, *results);
    } else {
      element_->process(settings_, frame);
    }
    publish();
  }

 private:
  static Plan plan([[maybe_unused]] const Settings& settings) {
    if constexpr (requires { &Element::plan; }) {
      return Element::plan(settings);
    }
    return {.output = Analyser<Element> ? Plan::Output::passthrough : Plan::Output::picture};
  }

  void publish() {
    if constexpr (requires { &Element::publish; }) {
      store_.publish([this](Settings& settings) { element_->publish(settings); });
    }
  }

  SettingsStore<Settings> store_;
  Settings settings_;
  std::unique_ptr<Element> element_;
};

template <class Element>
gboolean register_element(GstPlugin* plugin) {
  static constexpr ElementDefinition definition{
      Element::metadata, Analyser<Element>, SettingsStore<typename Element::Settings>::install,
      []() -> std::unique_ptr<Algorithm> { return std::make_unique<AlgorithmOf<Element>>(); }};
  return register_definition(plugin, definition);
}

}  // namespace cudavision
