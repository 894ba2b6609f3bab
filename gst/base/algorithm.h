// SPDX-License-Identifier: LGPL-2.1-or-later
// What the base class and an element know of each other. An element is a struct, which is made at
// start and destroyed at stop with the CUDA context current. It has:
//
//   static constexpr ElementMetadata metadata;
//   struct Settings { ...; static Properties properties(); };
//   void process(const Settings&, const Frame&);  // Writes every sample of the output.
//
// An analyser has these in place of that process():
//
//   static constexpr ResultKind kind;
//   static std::vector<Column> columns(const Settings&);
//   void process(const Settings&, const Frame&, Results&);
//
// Any element may add:
//
//   static Plan plan(const Settings&);         // Throws Error if they do not go together.
//   static Size output_size(const Settings&);  // A side of 0 is the input's.
//   static void orient(Settings&, warp::Orientation);  // Keeps what the stream's tag says.
//   static bool orients(const Settings&);     // Whether it applies that, and so clears the tag.
//   static bool transposes(const Settings&);  // Whether that swaps the input's sides.
//   static bool needs_restart(const Settings& old, const Settings& next);  // To end the clip.
//   void look_ahead(const Settings&, const Frame&);  // Sees a frame that will be held.
//   void end_clip();                // The next frame does not follow on from the last.
//   void reset();                   // After a flush, a new frame size or the reset signal.
//   void end_stream(const Frame&);  // The frame is empty, and serves for warnings.
//   void publish(Settings&) const;  // Fills in the read-only properties.
//   void resume(const Settings&);   // Takes back what was published, at start and after reset().
//   static void clear(Settings&);   // What the reset signal does to those properties, at once.
//
// A frame is processed with the settings that were in force when it arrived.
#pragma once

#include <memory>
#include <utility>

#include "gst/base/frame.h"
#include "gst/base/plan.h"
#include "gst/properties/settings_store.h"
#include "gst/results/table_builder.h"
#include "gst/video/size.h"
#include "kernels/warp/layout.h"

namespace cudavision {

/// A snapshot of an element's settings, and what follows from them.
struct Configuration {
  Plan plan;
  std::shared_ptr<const Schema> schema;  ///< Null unless the element is an analyser.
  std::shared_ptr<const void> settings;
};

/// An element as the base class sees it. Only properties(), output_size() and clear() may be called
/// outside the streaming thread and state changes. Methods throw Error.
class Algorithm {
 public:
  virtual ~Algorithm() = default;

  virtual PropertyStore& properties() = 0;
  /// By the properties' present values, not by a snapshot: peers negotiate ahead of a frame.
  [[nodiscard]] virtual OutputSize output_size() const = 0;
  /// Counts as a change of the properties.
  virtual void orient(warp::Orientation stated) = 0;
  [[nodiscard]] virtual bool orients() const = 0;
  /// Takes a snapshot of the properties. Throws if they do not go together.
  virtual Configuration configure() = 0;
  [[nodiscard]] virtual bool needs_restart(const Configuration& old,
                                           const Configuration& next) const = 0;

  virtual void clear() = 0;

  // These run with the back end's CUDA context current.
  virtual void start() = 0;
  virtual void stop() = 0;
  virtual void end_clip() = 0;
  virtual void reset() = 0;
  virtual void end_stream(const Frame& none) = 0;
  virtual void look_ahead(const Configuration& configuration, const Frame& frame) = 0;
  /// `results` is null unless the element is an analyser.
  virtual void process(const Configuration& configuration, const Frame& frame,
                       Results* results) = 0;
};

template <class Element>
concept Analyser = requires { &Element::columns; };

template <class Element>
class AlgorithmOf final : public Algorithm {
 public:
  using Settings = Element::Settings;

  PropertyStore& properties() override { return store_; }

  [[nodiscard]] OutputSize output_size() const override {
    return store_.read([]([[maybe_unused]] const Settings& settings) {
      OutputSize size;
      if constexpr (requires { &Element::output_size; }) {
        size.wanted = Element::output_size(settings);
      }
      if constexpr (requires { &Element::transposes; }) {
        size.transposes = Element::transposes(settings);
      }
      return size;
    });
  }

  void orient([[maybe_unused]] warp::Orientation stated) override {
    if constexpr (requires { &Element::orient; }) {
      store_.change([&](Settings& settings) { Element::orient(settings, stated); });
    }
  }

  [[nodiscard]] bool orients() const override {
    if constexpr (requires { &Element::orients; }) {
      return store_.read(Element::orients);
    }
    return false;
  }

  Configuration configure() override {
    const auto settings = std::make_shared<const Settings>(store_.take());
    Configuration made{
        {.output = Analyser<Element> ? passthrough : OutputSpec{}}, nullptr, settings};
    if constexpr (requires { &Element::plan; }) {
      made.plan = Element::plan(*settings);
    }
    if constexpr (Analyser<Element>) {
      made.schema =
          std::make_shared<const Schema>(Schema{Element::kind, Element::columns(*settings)});
    }
    return made;
  }

  [[nodiscard]] bool needs_restart(const Configuration& old,
                                   const Configuration& next) const override {
    if constexpr (requires { &Element::needs_restart; }) {
      return Element::needs_restart(settings_of(old), settings_of(next));
    }
    return false;
  }

  void clear() override {
    if constexpr (requires { &Element::clear; }) {
      store_.publish(Element::clear);
    }
  }

  void start() override {
    element_ = std::make_unique<Element>();
    resume();
    publish();
  }

  void stop() override { element_.reset(); }

  void end_clip() override {
    if constexpr (requires { &Element::end_clip; }) {
      element_->end_clip();
    }
  }

  void reset() override {
    if constexpr (requires { &Element::reset; }) {
      element_->reset();
    }
    resume();
  }

  void end_stream([[maybe_unused]] const Frame& none) override {
    if constexpr (requires { &Element::end_stream; }) {
      element_->end_stream(none);
    }
  }

  void look_ahead(const Configuration& configuration, const Frame& frame) override {
    if constexpr (requires { &Element::look_ahead; }) {
      element_->look_ahead(settings_of(configuration), frame);
    }
  }

  void process(const Configuration& configuration, const Frame& frame,
               [[maybe_unused]] Results* results) override {
    if constexpr (Analyser<Element>) {
      element_->process(settings_of(configuration), frame, *results);
    } else {
      element_->process(settings_of(configuration), frame);
    }
    publish();
  }

 private:
  static const Settings& settings_of(const Configuration& configuration) {
    return *static_cast<const Settings*>(configuration.settings.get());
  }

  void resume() {
    if constexpr (requires { &Element::resume; }) {
      element_->resume(store_.snapshot());
    }
  }

  void publish() {
    if constexpr (requires { &Element::publish; }) {
      store_.publish([this](Settings& settings) { element_->publish(settings); });
    }
  }

  SettingsStore<Settings> store_;
  std::unique_ptr<Element> element_;
};

}  // namespace cudavision
