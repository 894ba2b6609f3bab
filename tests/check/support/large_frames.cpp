// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/large_frames.h"

#include <cmath>

#include "tests/check/support/harness.h"

namespace cudavision::test {
namespace {

Samples small_frame(const char* format, const Tiling& tiling, const auto& sample_at) {
  Samples frame(format, tiling.small().width, tiling.small().height);
  for (unsigned c = 0; c < frame.components.size(); ++c) {
    Component& component = frame.components[c];
    for (int y = 0; y < component.height; ++y) {
      for (int x = 0; x < component.width; ++x) {
        component.at(x, y) = sample_at(c, x, y);
      }
    }
  }
  return frame;
}

Samples periodic_frame(const char* format, const Tiling& tiling, Size size, unsigned seed = 1) {
  const Samples tile = random_samples(format, size.width, size.height, seed);
  return small_frame(format, tiling, [&](unsigned c, int x, int y) {
    const Component& component = tile.components[c];
    return component.at(x % component.width, y % component.height);
  });
}

/// Sends a small frame and its large form through a chain each.
class Twins {
 public:
  /// `input` is reused, since pinning or clearing gigabytes takes longer than most filters do.
  Twins(const Tiling& tiling, Ref<GstBuffer>& input, const std::string& small,
        const std::string& large)
      : tiling_(tiling), input_(input), small_harness_(small), large_harness_(large) {
    gst_harness_add_propose_allocation_meta(large_harness_.gst(), GST_VIDEO_META_API_TYPE, nullptr);
    large_harness_.set_caps(tiling.caps());
    if (!input_) {
      input_ = tiling.allocate(offered_allocator().get());
    }
  }

  void send(const Samples& frame) {
    large.reset();
    small_harness_.set_caps(frame.caps());
    small = small_harness_.transform(tight_buffer(frame));
    // On a GPU, this makes the element let go of the input.
    gst_pad_peer_query(large_harness_.gst()->srcpad, adopt(gst_query_new_drain()).get());
    tiling_.write(frame, input_.get());
    large = large_harness_.transform(share(input_.get()));
  }

  [[nodiscard]] int largest_difference() const {
    return tiling_.largest_difference(small_harness_.read(small), large.get());
  }

 private:
  [[nodiscard]] Ref<GstAllocator> offered_allocator() const {
    const auto query = adopt(gst_query_new_allocation(tiling_.caps().get(), FALSE));
    fail_unless(gst_pad_peer_query(large_harness_.gst()->srcpad, query.get()));
    GstAllocator* allocator = nullptr;
    if (gst_query_get_n_allocation_params(query.get()) > 0) {
      gst_query_parse_nth_allocation_param(query.get(), 0, &allocator, nullptr);
    }
    return adopt(allocator);
  }

  const Tiling& tiling_;
  Ref<GstBuffer>& input_;
  Harness small_harness_;
  Harness large_harness_;

 public:
  Ref<GstBuffer> small;
  Ref<GstBuffer> large;
};

/// Dark, but for a patch with its top left at `corner`.
Samples frame_with_patch(const char* format, const Tiling& tiling, Size corner) {
  const Samples patch = random_samples(format, LargeFrames::patch_side, LargeFrames::patch_side);
  const bool grey = GST_VIDEO_INFO_IS_RGB(&patch.info);
  return small_frame(format, tiling, [&](unsigned c, int x, int y) {
    x -= corner.width;
    y -= corner.height;
    const bool inside = std::min(x, y) >= 0 && std::max(x, y) < LargeFrames::patch_side;
    return inside && (grey || c == 0) ? patch.components[0].at(x, y) : patch.max_value() / 8;
  });
}

/// As "x", "cx" and "x1" are along x.
bool is_along(const std::string& column, char axis) {
  return column[0] == axis || column == std::string{'c', axis};
}

void expect_shifted_rows(const Twins& twins, Size shift, const std::string& element) {
  const std::vector<std::string> columns = columns_of(first_result(twins.small));
  const std::vector<Row> small = rows_of(twins.small);
  const std::vector<Row> large = rows_of(twins.large);
  fail_unless(!small.empty() && small.size() == large.size(), "%s: %zu rows, not %zu",
              element.c_str(), large.size(), small.size());
  for (std::size_t n = 0; n < small.size(); ++n) {
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const std::string& name = columns[c];
      const double expected = small[n][c] + (is_along(name, 'x')   ? shift.width
                                             : is_along(name, 'y') ? shift.height
                                                                   : 0);
      // Single precision has steps of 0.002 at 16384.
      fail_unless(std::abs(large[n][c] - expected) < 0.01 ||
                      (std::isnan(expected) && std::isnan(large[n][c])),
                  "%s: %s is %f, not %f", element.c_str(), name.c_str(), large[n][c], expected);
      fail_if(name == "found" && expected == 0);
    }
  }
}

Size patch_corner(const Tiling& tiling, int margin) {
  const int inset = LargeFrames::patch_side + margin;
  return {tiling.small().width - inset, tiling.small().height - inset};
}

}  // namespace

void LargeFrames::expect_tiles(const std::string& element, Size tile, int tolerance,
                               unsigned frames) {
  const Tiling tiling(format, size, tile);
  Twins twins(tiling, input_, element, element);
  for (unsigned seed = 1; seed <= frames; ++seed) {
    twins.send(periodic_frame(format, tiling, tile, seed));
  }
  fail_unless(twins.largest_difference() <= tolerance, "%s", element.c_str());
}

LargeFrames::Tables LargeFrames::tables_of_tiles(const std::string& element, Size tile) {
  const Tiling tiling(format, size, tile);
  Twins twins(tiling, input_, element, element);
  twins.send(periodic_frame(format, tiling, tile));
  return {columns_of(first_result(twins.small)), rows_of(twins.small), rows_of(twins.large)};
}

void LargeFrames::expect_patch_found(const std::string& element) {
  const Tiling tiling(format, size, odd_tile);
  Twins twins(tiling, input_, element, element);
  twins.send(frame_with_patch(format, tiling, patch_corner(tiling, 8)));
  expect_shifted_rows(twins, tiling.shift(), element);
}

void LargeFrames::expect_patch_followed(const ElementAt& element) {
  const Tiling tiling(format, size, odd_tile);
  const auto [x, y] = patch_corner(tiling, 8);
  const Size shift = tiling.shift();
  Twins twins(tiling, input_, element(x, y), element(x + shift.width, y + shift.height));
  twins.send(frame_with_patch(format, tiling, {x, y}));
  twins.send(frame_with_patch(format, tiling, {x + 3, y + 2}));
  expect_shifted_rows(twins, shift, element(x, y));
}

void LargeFrames::expect_patch_painted(const std::string& element) {
  const Tiling tiling(format, size, odd_tile);
  Twins twins(tiling, input_, element, element);
  twins.send(frame_with_patch(format, tiling, patch_corner(tiling, 0)));
  expect_shifted_rows(twins, tiling.shift(), element);
  fail_unless(twins.largest_difference() == 0, "%s", element.c_str());
}

}  // namespace cudavision::test
