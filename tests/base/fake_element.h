// SPDX-License-Identifier: LGPL-2.1-or-later
// An analyser that asks for any plan, and reports what the base class gave it.
#pragma once

#include "gst/base/element.h"
#include "kernels/pad/pad.h"

namespace cudavision::test {

struct Fake {
  static constexpr ElementMetadata metadata{.name = "fake",
                                            .type_name = "GstCudaVisionFake",
                                            .long_name = "Fake",
                                            .classification = "Filter/Analyzer/Video",
                                            .description = "Asks for any plan",
                                            .has_reset_signal = true};
  static constexpr ResultKind kind = ResultKind::boxes;
  /// What it finds in every frame.
  static constexpr Rect box{4, 2, 6, 3};

  struct Settings {
    int output = 0;  ///< An OutputSpec::Kind.
    int lookahead = 0;
    bool needs_input = true;
    bool original = false;
    int gain = 1;
    int shift = 0;  ///< Frame n moves right by n times this.
    bool turns = false;
    int width = 0;
    bool extra_column = false;
    bool refused = false;

    static Properties properties() {
      const auto named = [](const char* name) { return PropertyText{name, name, name}; };
      return {number(&Settings::output, 0, 2, named("output")),
              number(&Settings::lookahead, 0, 9, named("lookahead")),
              flag(&Settings::needs_input, named("needs-input")),
              flag(&Settings::original, named("original")),
              number(&Settings::gain, 0, 9, named("gain")),
              number(&Settings::shift, 0, 9, named("shift")),
              flag(&Settings::turns, named("turns")),
              number(&Settings::width, 0, 99, named("width")),
              flag(&Settings::extra_column, named("extra-column")),
              flag(&Settings::refused, named("refused"))};
    }
  };

  static Plan plan(const Settings& settings) {
    if (settings.refused) {
      throw Error(Error::Kind::settings, "Refused");
    }
    return {.output = {.kind = static_cast<OutputSpec::Kind>(settings.output)},
            .input = settings.original ? InputChoice::original : InputChoice::current,
            .lookahead = {settings.lookahead, settings.needs_input}};
  }

  static Size output_size(const Settings& settings) { return {settings.width, 0}; }

  static std::vector<Column> columns(const Settings& settings) {
    std::vector<Column> all;
    for (const char* name : {"x", "y", "width", "height", "number", "seen", "clip", "gain",
                             "upstream_x", "upstream_y"}) {
      all.push_back({name});
    }
    if (settings.extra_column) {
      all.push_back({"extra"});
    }
    return all;
  }

  void look_ahead(const Settings& /*settings*/, const Frame& /*frame*/) { ++seen; }

  void process(const Settings& settings, const Frame& frame, Results& results) const {
    const auto number = static_cast<int>(GST_BUFFER_OFFSET(frame.buffer));
    const int x = settings.shift * number;
    if (frame.input.channel_count > 0 && frame.output.channel_count > 0) {
      pad::place(frame.executor, frame.input, frame.output,
                 {.x = x, .factor = 1.0 * settings.gain});
    }
    const Transform2d quarter_turn{{0, -1, frame.size.height - 1.0, 1, 0, 0, 0, 0, 1}};
    frame.set_geometry(settings.turns ? quarter_turn : Transform2d::shift(x, 0));

    Cells cells = results.set_rows(1);
    cells.put(box.x, box.y, box.width, box.height, number, seen, clip, settings.gain);
    if (const auto tables = frame.upstream(ResultKind::boxes); !tables.empty()) {
      const Box first = BoxRows(tables[0])[0].box;
      cells.put(first.x, first.y);
    }
  }

  void end_clip() { ++clip; }
  void reset() { seen = 0; }

  int seen = 0;  ///< Frames since the last reset.
  int clip = 0;
};

}  // namespace cudavision::test
