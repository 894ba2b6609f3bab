// SPDX-License-Identifier: LGPL-2.1-or-later
// Shows boxes to a cudacount as region metas, 25 frames a second.
#pragma once

#include <algorithm>

#include "kernels/core/geometry.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/results.h"

namespace cudavision::test {

namespace column {
enum : std::size_t { track_id, x, y, width, height, vx, vy, age, line, crossed, zone, dwell };
}

struct Seen {
  Rect rect;
  double confidence = -1;
  const char* type = "thing";
};

/// Its side is odd.
inline Seen square_at(int x, int y, int side = 21) {
  return {{x - side / 2, y - side / 2, side, side}};
}

inline void add_regions(GstBuffer* buffer, const std::vector<Seen>& boxes) {
  for (const auto& [rect, confidence, type] : boxes) {
    GstVideoRegionOfInterestMeta* region = gst_buffer_add_video_region_of_interest_meta(
        buffer, type, rect.x, rect.y, rect.width, rect.height);
    if (confidence >= 0) {
      gst_video_region_of_interest_meta_add_param(
          region, gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, confidence, nullptr));
    }
  }
}

class CountScene : public Harness {
 public:
  static constexpr GstClockTime period = 40 * GST_MSECOND;

  explicit CountScene(const std::string& settings, const std::string& before = "")
      : Harness(before + "cudacount name=count " + settings) {
    start();
  }

  void start() const {
    Ref<GstCaps> caps = Samples("GRAY8", 400, 240).caps();
    gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, 25, 1, nullptr);
    set_caps(std::move(caps));
  }

  /// Black, with the next timestamp.
  Ref<GstBuffer> next_frame() {
    auto buffer = adopt(gst_buffer_copy(black_.get()));
    GST_BUFFER_PTS(buffer.get()) = frame++ * period;
    return buffer;
  }

  Ref<GstBuffer> output_for(const std::vector<Seen>& boxes) {
    Ref<GstBuffer> buffer = next_frame();
    add_regions(buffer.get(), boxes);
    return transform(std::move(buffer));
  }

  std::vector<Row> show(const std::vector<Seen>& boxes) {
    const Ref<GstBuffer> output = output_for(boxes);
    return rows_of(all_results(output).back());
  }

  /// Moves one square along y = 100, and gives the rows.
  std::vector<Row> walk(int from, int to, int step) {
    std::vector<Row> rows;
    for (int x = from; x != to + step; x += step) {
      std::ranges::copy(show({square_at(x, 100)}), std::back_inserter(rows));
    }
    return rows;
  }

  [[nodiscard]] std::string text_of(const char* property) const {
    char* text = nullptr;
    g_object_get(element("count"), property, &text, nullptr);
    return text != nullptr ? adopt(text).get() : "";
  }

  void expect(const char* property, const std::string& expected) const {
    const std::string text = text_of(property);
    fail_unless(text == expected, "%s is %s, not %s", property, text.c_str(), expected.c_str());
  }

  /// Fails unless there has been one warning with that text, or with none, no warning.
  void expect_warning(const char* text = nullptr) const {
    const std::vector<std::string> warnings = messages(GST_MESSAGE_WARNING);
    fail_unless_equals_int(warnings.size(), text != nullptr);
    fail_if(text != nullptr && warnings[0].find(text) == std::string::npos, "%s",
            warnings[0].c_str());
  }

  guint64 frame = 0;

 private:
  Ref<GstBuffer> black_ = tight_buffer(Samples("GRAY8", 400, 240));
};

}  // namespace cudavision::test
