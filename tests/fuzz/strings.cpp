// SPDX-License-Identifier: LGPL-2.1-or-later
// A libFuzzer target that gives each input to every parser of a string property. What is accepted
// must be what strtod() reads there, lie within the documented limits, and mean the same when it is
// typed more loosely. What is refused must be refused with a short message.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <source_location>

#include "gst/elements/count_parser.h"
#include "gst/elements/dic_parser.h"
#include "gst/elements/draw_parser.h"
#include "gst/elements/extensometer_parser.h"
#include "gst/elements/morphology_parser.h"
#include "gst/elements/threshold_parser.h"
#include "gst/elements/tracker_parser.h"
#include "gst/elements/warp_parser.h"
#include "gst/properties/lists.h"
#include "gst/properties/region.h"
#include "gst/results/conditions.h"
#include "gst/results/table_file.h"

namespace cudavision {
namespace {

using Numbers = std::vector<double>;

void require(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) {
    std::fprintf(stderr, "The requirement in line %u does not hold.\n", where.line());
    std::abort();
  }
}

bool within(double value, double min, double max) { return value >= min && value <= max; }

/// Nothing if the text is refused. Any other exception ends the run.
template <class Parse>
auto attempt(const Parse& parse, const std::string& text) -> std::optional<decltype(parse(text))> {
  try {
    return parse(text);
  } catch (const Error& error) {
    require(error.kind() == Error::Kind::settings);
    require(within(std::string_view(error.what()).size(), 10, 180));
    return std::nullopt;
  }
}

Numbers points(std::string_view text) {
  Numbers numbers;
  for (const auto& [x, y] : parse_points(text)) {
    require(within(x, -1e6, 1e6) && within(y, -1e6, 1e6));
    numbers.insert(numbers.end(), {x, y});
  }
  return numbers;
}

Numbers boxes(std::string_view text) {
  Numbers numbers;
  for (const auto& [x, y, width, height] : parse_boxes(text)) {
    require(within(x, -1e9, 1e9) && within(y, -1e9, 1e9));
    require(within(width, 1, 32768) && within(height, 1, 32768));
    numbers.insert(numbers.end(), {x, y, width, height});
  }
  require(numbers.size() / 4 <= 1024);
  return numbers;
}

Numbers gauges(std::string_view text) {
  Numbers numbers;
  for (const extensometer::Gauge& gauge : parse_gauges(text)) {
    require(within(gauge.length(), 1, 3e6));
    numbers.insert(numbers.end(), {gauge.from.x, gauge.from.y, gauge.to.x, gauge.to.y});
  }
  return numbers;
}

Numbers region(std::string_view text) {
  const std::vector<imgproc::Polygon> polygons = parse_polygons(text);
  require(imgproc::fill_polygons(polygons, {8, 8}).inside.size() == 64);
  Numbers numbers;
  for (const imgproc::Polygon& polygon : polygons) {
    require(polygon.size() >= 3);
    for (const auto& [x, y] : polygon) {
      numbers.insert(numbers.end(), {x, y});
    }
  }
  return numbers;
}

Numbers roi(std::string_view text) {
  const auto [x, y, width, height] = parse_roi(text).value_or(Rect{});
  // Frame::region() adds these as ints.
  require(x + width > x && y + height > y);
  return {1.0 * x, 1.0 * y, 1.0 * width, 1.0 * height};
}

Numbers count_line(std::string_view text) {
  const count::Line line = parse_count_line(text).value_or(count::Line{});
  require(line.length() > 0 && std::isfinite(line.offset({16384, 16384})));
  return {line.from.x, line.from.y, line.to.x, line.to.y};
}

Numbers lines(std::string_view text) {
  Numbers numbers;
  for (const count::Line& line : parse_lines(text)) {
    require(within(line.length(), 0, 3e9) && line.from != line.to);
    numbers.insert(numbers.end(), {line.from.x, line.from.y, line.to.x, line.to.y});
  }
  require(numbers.size() / 4 <= 256);
  return numbers;
}

Numbers zones(std::string_view text) {
  for (const count::Zone& zone : parse_zones(text)) {
    require(!zone.contains({2e6, 0}) && std::isfinite(zone.distance_to_outline({})));
  }
  return region(text);
}

Numbers field_range(std::string_view text) {
  const draw::Range range = parse_field_range(text).value_or(draw::Range{0, 0});
  require(range.span() > 0 && std::isnormal(static_cast<float>(range.span())));
  return {range.low, range.high};
}

Numbers hue(std::string_view text) {
  const auto [from, to] = parse_hue(text).value_or(threshold::Interval{-1, -1});
  require(within(from, 0, 360) && within(to, 0, 360));
  return {from, to};
}

Numbers shares(std::string_view text) {
  const auto [min, max] = parse_shares(text).value_or(threshold::Interval{-1, -1});
  require(within(min, 0, max) && max <= 1);
  return {min, max};
}

Numbers matrix(std::string_view text) {
  const Transform2d transform = parse_matrix(text).value_or(Transform2d{});
  return {transform.matrix.begin(), transform.matrix.end()};
}

Numbers quad(std::string_view text) {
  Numbers numbers;
  for (const Point& corner : parse_quad(text).value_or(warp::Quad{})) {
    numbers.insert(numbers.end(), {corner.x, corner.y});
  }
  return numbers;
}

Numbers read_by_strtod(const std::string& text) {
  constexpr const char* between = ",;[]() \t\n\v\f\r";
  Numbers numbers;
  for (std::size_t at = 0; (at = text.find_first_not_of(between, at)) != std::string::npos;) {
    char* end = nullptr;
    numbers.push_back(std::strtod(&text[at], &end));
    at = std::min(text.find_first_of(between, at), text.size());
    require(end == &text[at]);
  }
  return numbers;
}

std::string loosened(const std::string& text) {
  std::string loose = "\n ";
  for (const char character : text) {
    const bool separates = character == ',' || character == ';' || character == '/';
    loose += separates ? std::string(" \t") + character + "\r\n " : std::string{character};
  }
  return loose + " \n";
}

void check_list(Numbers (*parse)(std::string_view), const std::string& text) {
  const std::optional<Numbers> numbers = attempt(parse, text);
  if (numbers) {
    require(numbers == attempt(parse, loosened(text)));
    require(!numbers->empty() && *numbers == read_by_strtod(text));
    require(numbers == attempt(parse, text.substr(0, text.find_last_of("0123456789") + 1) + ';'));
  }
}

void check_mask(const std::string& text) {
  const std::optional<morphology::StructuringElement> mask = attempt(parse_free_mask, text);
  if (!mask) {
    return;
  }
  require(mask == attempt(parse_free_mask, loosened(text)));
  require(within(mask->size(), 1, 15));
  std::ptrdiff_t cells = 0;
  for (const morphology::Stencil& stencil : *mask) {
    require(stencil.left() >= -127 && stencil.right() <= 127);
    require(stencil.top() >= -127 && stencil.bottom() <= 127);
    for (int y = stencil.top(); y <= stencil.bottom(); ++y) {
      for (int x = stencil.left(); x <= stencil.right(); ++x) {
        cells += stencil.has(x, y) ? 1 : 0;
      }
    }
  }
  require(cells > 0 && cells == std::ranges::count(text, '1'));
}

/// As the content of a list file, a text gives a list that can be typed, or is refused.
void check_file(const std::string& text) {
  const auto typed = [&](ListForm form) {
    return attempt([&](const std::string& content) { return list_in(content, form); }, text);
  };
  if (const std::optional<std::string> list = typed("\"x,y;...\"")) {
    require(!parse_items(*list, 2).empty());
  }
  if (const std::optional<std::string> list = typed({"", ListForm::grid})) {
    check_mask(*list);
  }
  if (const std::optional<std::string> list = typed({"", ListForm::polygons})) {
    check_list(region, *list);
  }
  attempt(parse_distortion, typed({"\"k1,k2\"", ListForm::one_item}).value_or(text));
  attempt(parse_conditions, typed(conditions_form).value_or(text));
}

void check_location(const std::string& text) {
  const auto ends_with = [&](std::string_view end) {
    return text.size() >= end.size() &&
           strcasecmp(&text[text.size() - end.size()], end.data()) == 0;
  };
  try {
    const TableLocation location = TableLocation::parse(text);
    require(location.path == text);
    require(ends_with(location.format == TableLocation::Format::csv ? ".csv" : ".jsonl"));
  } catch (const Error&) {
    require(!ends_with(".csv") && !ends_with(".jsonl"));
  }
}

}  // namespace
}  // namespace cudavision

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cudavision;
  // A property is a C string, and a blank one reaches no parser.
  const std::string text(data, std::find(data, data + size, 0));
  if (is_blank(text)) {
    return 0;
  }
  for (const auto parse : {points, boxes, gauges, region, roi, count_line, lines, zones,
                           field_range, hue, shares, matrix, quad}) {
    check_list(parse, text);
  }
  check_mask(text);
  check_file(text);
  check_location(text);
  return 0;
}
