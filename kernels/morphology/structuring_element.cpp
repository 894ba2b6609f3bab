// SPDX-License-Identifier: LGPL-2.1-or-later
// Builds stencils from shapes and from text.
#include "kernels/morphology/structuring_element.h"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "kernels/core/error.h"

namespace cudavision::morphology {
namespace {

Rect centred(int width, int height) { return {-(width / 2), -(height / 2), width, height}; }

/// An even size has two middle cells, both at distance 0.
std::int64_t distance_from_middle(int offset, int size) {
  return std::abs(offset < 0 && size % 2 == 0 ? offset + 1 : offset);
}

[[noreturn]] void refuse(const std::string& cause) { throw Error(Error::Kind::settings, cause); }

void require_at_most(std::size_t limit, std::size_t count, const char* things) {
  if (count > limit) {
    refuse("it has " + std::to_string(count) + " " + things + ", and the limit is " +
           std::to_string(limit));
  }
}

/// A separator at the very end starts no further part.
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), parts.back().size() + 1));
  }
  return parts;
}

std::string without_spaces(std::string_view text) {
  std::string kept;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char character = text[i];
    if (std::string_view("01,/").find(character) != std::string_view::npos) {
      kept += character;
    } else if (std::string_view(" \t\r\n").find(character) == std::string_view::npos) {
      const bool printable = character > ' ' && character <= '~';
      refuse("character " + std::to_string(i + 1) +
             (printable ? std::string(", '") + character + "'," : "") + " is neither 0 nor 1");
    }
  }
  return kept;
}

}  // namespace

Stencil Stencil::rectangle(const Rect& box) {
  return {box, [](int /*x*/, int /*y*/) { return true; }};
}

bool Stencil::is_box() const { return has(0, 0) && std::ranges::count(cells_, 0) == 0; }

Stencil Stencil::reflected() const {
  return {{-right(), -bottom(), width_, height_}, [&](int x, int y) { return has(-x, -y); }};
}

Stencil Stencil::cropped(const Rect& box) const {
  return {box, [&](int x, int y) { return has(x, y); }};
}

void Stencil::trim(const Rect& box) {
  int first_x = box.width;
  int first_y = box.height;
  int end_x = 0;
  int end_y = 0;
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      if (cells_[y * box.width + x] != 0) {
        first_x = std::min(first_x, x);
        first_y = std::min(first_y, y);
        end_x = std::max(end_x, x + 1);
        end_y = y + 1;
      }
    }
  }
  std::vector<std::uint8_t> kept;
  for (std::ptrdiff_t y = first_y; y < end_y; ++y) {
    const auto row = cells_.begin() + y * box.width;
    kept.insert(kept.end(), row + first_x, row + end_x);
  }
  cells_ = std::move(kept);
  if (!empty()) {
    left_ = box.x + first_x;
    top_ = box.y + first_y;
    width_ = end_x - first_x;
    height_ = end_y - first_y;
  }
}

Stencil stencil_of(Shape shape, int width, int height) {
  const std::int64_t radius_x = (width - 1) / 2;
  const std::int64_t radius_y = (height - 1) / 2;
  const auto is_set = [&](int x, int y) {
    // Both distances are scaled to one radius, which keeps the tests in integers.
    const std::int64_t across = distance_from_middle(x, width) * radius_y;
    const std::int64_t down = distance_from_middle(y, height) * radius_x;
    const std::int64_t radius = radius_x * radius_y;
    switch (shape) {
      case Shape::disc:
        return across * across + down * down <= radius * radius;
      case Shape::cross:
        return x == 0 || y == 0;
      case Shape::diamond:
        return across + down <= radius;
      case Shape::rect:
        break;
    }
    return true;
  };
  return {centred(width, height), is_set};
}

StructuringElement parse_mask(std::string_view text) {
  const std::string cells = without_spaces(text);
  const std::vector<std::string_view> frames = split(cells, '/');
  require_at_most(max_frames, frames.size(), "frames");

  StructuringElement mask;
  std::size_t width = 0;
  std::size_t height = 0;
  for (const std::string_view frame : frames) {
    const std::vector<std::string_view> rows = split(frame, ',');
    const std::string frame_name = "frame " + std::to_string(mask.size() + 1);
    if (rows.empty()) {
      refuse(frame_name + " is empty");
    }
    if (mask.empty()) {
      width = rows[0].size();
      height = rows.size();
      require_at_most(max_size, width, "columns");
      require_at_most(max_size, height, "rows");
    }
    for (std::size_t y = 0; y < rows.size(); ++y) {
      if (rows[y].empty() || rows[y].size() != width) {
        refuse("row " + std::to_string(y + 1) + (frames.size() > 1 ? " of " + frame_name : "") +
               (rows[y].empty() ? " is empty"
                                : " has length " + std::to_string(rows[y].size()) +
                                      ", but the first has length " + std::to_string(width)));
      }
    }
    if (rows.size() != height) {
      refuse(frame_name + " has height " + std::to_string(rows.size()) +
             ", but the first has height " + std::to_string(height));
    }
    const Rect box = centred(static_cast<int>(width), static_cast<int>(height));
    mask.emplace_back(box, [&](int x, int y) { return rows[y - box.y][x - box.x] == '1'; });
  }
  if (!mask.empty() && std::ranges::all_of(mask, &Stencil::empty)) {
    refuse("none of its cells is 1");
  }
  return mask;
}

}  // namespace cudavision::morphology
