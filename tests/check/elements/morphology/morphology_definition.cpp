// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/elements/morphology/morphology_definition.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace cudavision::test::morphology {
namespace {

struct Offset {
  int x;
  int y;
  int t;
};

bool in_shape(const std::string& shape, int column, int row, int width, int height) {
  // From 0 in the middle cell, or the middle two, to 1 at the edge.
  const auto distance = [](int cell, int size) {
    const int radius = (size - 1) / 2;
    return radius == 0 ? 0 : 1 - static_cast<double>(std::min(cell, size - 1 - cell)) / radius;
  };
  const double x = distance(column, width);
  const double y = distance(row, height);
  constexpr double edge = 1 + 1e-12;
  return shape == "rect" || (shape == "disc" && x * x + y * y <= edge) ||
         (shape == "diamond" && x + y <= edge) ||
         (shape == "cross" && (column == width / 2 || row == height / 2));
}

std::vector<Offset> offsets_of(const Settings& settings) {
  std::vector<Offset> cells;
  Offset size{settings.size, settings.size_y > 0 ? settings.size_y : settings.size, 1};
  if (settings.mask.empty()) {
    for (int cell = 0; cell < size.x * size.y; ++cell) {
      if (in_shape(settings.shape, cell % size.x, cell / size.x, size.x, size.y)) {
        cells.push_back({cell % size.x, cell / size.x, 0});
      }
    }
  } else {
    Offset at{};
    for (const char character : settings.mask) {
      if (character == '1') {
        cells.push_back(at);
      }
      at = character == '/'   ? Offset{0, 0, at.t + 1}
           : character == ',' ? Offset{0, at.y + 1, at.t}
                              : Offset{at.x + 1, at.y, at.t};
    }
    size = {at.x, at.y + 1, at.t + 1};
  }
  const int repeats = size.t == 1 ? settings.frames : 1;
  std::vector<Offset> offsets;
  for (int t = 0; t < repeats; ++t) {
    for (const Offset& cell : cells) {
      offsets.push_back(
          {cell.x - size.x / 2, cell.y - size.y / 2, cell.t + t - size.t * repeats / 2});
    }
  }
  return offsets;
}

int filtered_components(const Samples& samples) {
  return GST_VIDEO_INFO_IS_RGB(&samples.info) ? 3 : 1;
}

/// Each sample of `to` takes in the one of `from` at an offset, where there is one.
void take_in(Component& to, const Component& from, int dx, int dy, bool erode) {
  for (int y = std::max(-dy, 0); y < std::min(to.height, to.height - dy); ++y) {
    for (int x = std::max(-dx, 0); x < std::min(to.width, to.width - dx); ++x) {
      const int value = from.at(x + dx, y + dy);
      to.at(x, y) = erode ? std::min(to.at(x, y), value) : std::max(to.at(x, y), value);
    }
  }
}

/// `direction` is -1 for the reflected mask.
Clip extreme(Clip clip, const Settings& settings, bool erode, int direction) {
  const std::vector<Offset> offsets = offsets_of(settings);
  const auto length = static_cast<int>(clip.size());
  for (int iteration = 0; iteration < settings.iterations; ++iteration) {
    const Clip before = clip;
    for (int n = 0; n < length; ++n) {
      for (int c = 0; c < filtered_components(clip[n]); ++c) {
        std::ranges::fill(clip[n].components[c].values, erode ? clip[n].max_value() : 0);
        for (const Offset& offset : offsets) {
          if (const int t = n + direction * offset.t; t >= 0 && t < length) {
            take_in(clip[n].components[c], before[t].components[c], direction * offset.x,
                    direction * offset.y, erode);
          }
        }
      }
    }
  }
  return clip;
}

Clip difference(Clip high, const Clip& low) {
  for (std::size_t n = 0; n < high.size(); ++n) {
    const int max = high[n].max_value();
    const bool limited = high[n].info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
    const int black = limited ? (max + 1) / 16 : 0;
    for (int c = 0; c < filtered_components(high[n]); ++c) {
      std::vector<int>& values = high[n].components[c].values;
      std::ranges::transform(values, low[n].components[c].values, values.begin(),
                             [&](int a, int b) { return std::clamp(black + a - b, black, max); });
    }
  }
  return high;
}

}  // namespace

std::string Settings::element() const {
  return "cudamorphology name=filter operation=" + operation + " shape=" + shape +
         " size=" + std::to_string(size) + " size-y=" + std::to_string(size_y) +
         " iterations=" + std::to_string(iterations) + " frames=" + std::to_string(frames) +
         (mask.empty() ? "" : " mask=\"" + mask + "\"");
}

Clip defined_result(const Clip& input, const Settings& settings) {
  const std::string& operation = settings.operation;
  const auto once = [&](bool erode) { return extreme(input, settings, erode, 1); };
  const auto twice = [&](bool open) { return extreme(once(open), settings, !open, -1); };
  if (operation == "erode" || operation == "dilate") {
    return once(operation == "erode");
  }
  if (operation == "open" || operation == "close") {
    return twice(operation == "open");
  }
  if (operation == "gradient") {
    return difference(once(false), once(true));
  }
  return operation == "tophat" ? difference(input, twice(true)) : difference(twice(false), input);
}

Clip speckled_clip(const std::string& format, int width, int height, int length, int rarity,
                   unsigned seed) {
  std::mt19937 random(seed);
  Clip clip(length, Samples(format, width, height));
  for (Samples& frame : clip) {
    const int max = frame.max_value();
    for (Component& component : frame.components) {
      for (int& value : component.values) {
        value = static_cast<int>(random() % rarity == 0 ? random() & max : max / 2 + random() % 4);
      }
    }
  }
  return clip;
}

void expect_equal(const Clip& actual, const Clip& expected, const Settings& settings) {
  fail_unless_equals_int(actual.size(), expected.size());
  for (std::size_t n = 0; n < actual.size(); ++n) {
    const GstVideoInfo& info = expected[n].info;
    fail_unless(largest_difference(actual[n], expected[n]) == 0,
                "frame %zu of %s %dx%d with %.200s", n, info.finfo->name, info.width, info.height,
                settings.element().c_str());
  }
}

Clip pull_all(const Harness& harness) {
  Clip clip;
  while (const auto buffer = adopt(gst_harness_try_pull(harness.gst()))) {
    clip.push_back(harness.read(buffer));
  }
  return clip;
}

void expect_as_defined(const Clip& input, const Settings& settings) {
  const Harness harness(settings.element());
  harness.set_caps(input[0].caps());
  for (const Samples& frame : input) {
    fail_unless_equals_int(harness.push(tight_buffer(frame)), GST_FLOW_OK);
  }
  gst_harness_push_event(harness.gst(), gst_event_new_eos());
  expect_equal(pull_all(harness), defined_result(input, settings), settings);
}

}  // namespace cudavision::test::morphology
