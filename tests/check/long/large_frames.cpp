// SPDX-License-Identifier: LGPL-2.1-or-later
// The largest frames, where offsets and counts outgrow 32 bits. Each is tiled from a small frame,
// whose result says what its own must be.
#include <array>
#include <cmath>

#include "tests/check/support/harness.h"
#include "tests/check/support/png.h"
#include "tests/check/support/results.h"
#include "tests/check/support/suite.h"
#include "tests/check/support/tiling.h"

namespace cudavision::test {
namespace {

struct Shape {
  const char* format;
  Size size;
};
constexpr std::array shapes = {Shape{"NV12", {7680, 4320}}, Shape{"GRAY8", {16384, 16384}},
                               Shape{"ARGB64", {16384, 16384}}};

/// No power of two, so that an offset that wraps round lands on other samples.
constexpr Size odd_tile{58, 54};
/// Divides the frames and CLAHE's tiles, so that all histograms keep their proportions.
constexpr Size dividing_tile{64, 4};

Samples small_frame(const Shape& shape, const Tiling& tiling, const auto& sample_at) {
  Samples frame(shape.format, tiling.small().width, tiling.small().height);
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

Samples periodic_frame(const Shape& shape, const Tiling& tiling, Size size, unsigned seed = 1) {
  const Samples tile = random_samples(shape.format, size.width, size.height, seed);
  return small_frame(shape, tiling, [&](unsigned c, int x, int y) {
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

GST_START_TEST(filters_give_the_tiles_of_a_small_frame) {
  const struct {
    const char* element;
    Size tile;
    int tolerance;
  } filters[] = {
      {"cudabilateral radius=1", odd_tile, 1},
      {"cudameanshift radius=1 iterations=1", odd_tile, 0},
      {"cudamorphology operation=open shape=disc size=5", odd_tile, 0},
      {"cudathreshold method=adaptive", odd_tile, 0},
      {"cudapad x=3 y=-5 factor=1.3", odd_tile, 0},
      {"cudathreshold method=otsu", dividing_tile, 0},
      {"cudaequalize clip-limit=0", dividing_tile, 1},
  };
  const Shape& shape = shapes.at(__i__);
  Ref<GstBuffer> input;
  for (const auto& [element, tile, tolerance] : filters) {
    const Tiling tiling(shape.format, shape.size, tile);
    Twins twins(tiling, input, element, element);
    twins.send(periodic_frame(shape, tiling, tile));
    fail_unless(twins.largest_difference() <= tolerance, "%s", element);
  }
}
GST_END_TEST

GST_START_TEST(the_background_gives_the_tiles_of_a_small_frame) {
  Shape shape = shapes.at(__i__);
  if (!target().is_cuda()) {
    // The whole model would take 16 GB of the host's memory. This much is still past 4 GiB.
    shape.size.height = std::min(shape.size.height, 4400);
  }
  const Tiling tiling(shape.format, shape.size, odd_tile);
  Ref<GstBuffer> input;
  Twins twins(tiling, input, "cudabackground", "cudabackground");
  for (const unsigned seed : {1, 2}) {
    twins.send(periodic_frame(shape, tiling, odd_tile, seed));
  }
  fail_unless_equals_int(twins.largest_difference(), 0);
}
GST_END_TEST

GST_START_TEST(the_histogram_keeps_its_proportions) {
  const Shape& shape = shapes.at(__i__);
  const Tiling tiling(shape.format, shape.size, dividing_tile);
  Ref<GstBuffer> input;
  Twins twins(tiling, input, "cudahistogram", "cudahistogram");
  twins.send(periodic_frame(shape, tiling, dividing_tile));
  const std::vector<std::string> columns = columns_of(first_result(twins.small));
  const Row small = rows_of(twins.small).at(0);
  const Row large = rows_of(twins.large).at(0);
  const double times = 1.0 * shape.size.width * shape.size.height / small[0];
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const bool counts =
        columns[c] == "pixels" || columns[c] == "sum" || columns[c].starts_with("bin_");
    fail_unless(counts ? large[c] == small[c] * times : std::abs(large[c] - small[c]) < 1e-6, "%s",
                columns[c].c_str());
  }
}
GST_END_TEST

constexpr int patch_side = 40;

/// Dark, but for a patch with its top left at `corner`.
Samples frame_with_patch(const Shape& shape, const Tiling& tiling, Size corner) {
  const Samples patch = random_samples(shape.format, patch_side, patch_side);
  const bool grey = GST_VIDEO_INFO_IS_RGB(&patch.info);
  return small_frame(shape, tiling, [&](unsigned c, int x, int y) {
    x -= corner.width;
    y -= corner.height;
    const bool inside = std::min(x, y) >= 0 && std::max(x, y) < patch_side;
    return inside && (grey || c == 0) ? patch.components[0].at(x, y) : patch.max_value() / 8;
  });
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
      const double expected = small[n][c] + (name == "x" || name == "cx"   ? shift.width
                                             : name == "y" || name == "cy" ? shift.height
                                                                           : 0);
      // Single precision has steps of 0.002 at 16384.
      fail_unless(std::abs(large[n][c] - expected) < 0.01 ||
                      (std::isnan(expected) && std::isnan(large[n][c])),
                  "%s: %s is %f, not %f", element.c_str(), name.c_str(), large[n][c], expected);
      fail_if(name == "found" && expected == 0);
    }
  }
}

GST_START_TEST(analysers_find_a_patch_in_the_far_corner) {
  const Shape& shape = shapes.at(__i__);
  const Tiling tiling(shape.format, shape.size, odd_tile);
  const Size corner{tiling.small().width - patch_side - 8, tiling.small().height - patch_side - 8};
  const PngFile pattern(random_samples("GRAY8", 4, 3));
  const auto elements = [&](Size shift) {
    const auto at = [&](int inset) {
      return std::to_string(corner.width + shift.width + inset) + "," +
             std::to_string(corner.height + shift.height + inset);
    };
    return std::array<std::string, 5>{
        "cudalabel", "cudasusan",
        "cudatemplatematch min-score=0.1 template=\"" + pattern.path() + "\"",
        "cudanormxcorr subset=21 points=" + at(20), "cudatracker boxes=" + at(4) + ",32,32"};
  };
  Ref<GstBuffer> input;
  for (std::size_t n = 0; n < elements({}).size(); ++n) {
    const std::string element = elements({})[n];
    Twins twins(tiling, input, element, elements(tiling.shift())[n]);
    twins.send(frame_with_patch(shape, tiling, corner));
    if (element.starts_with("cudanormxcorr") || element.starts_with("cudatracker")) {
      twins.send(frame_with_patch(shape, tiling, {corner.width + 3, corner.height + 2}));
    }
    expect_shifted_rows(twins, tiling.shift(), element);
  }
}
GST_END_TEST

GST_START_TEST(regions_are_painted_in_the_far_corner) {
  const Shape& shape = shapes.at(__i__);
  const Tiling tiling(shape.format, shape.size, odd_tile);
  const Size corner{tiling.small().width - patch_side, tiling.small().height - patch_side};
  Ref<GstBuffer> input;
  Twins twins(tiling, input, "cudalabel output=colors", "cudalabel output=colors");
  twins.send(frame_with_patch(shape, tiling, corner));
  expect_shifted_rows(twins, tiling.shift(), "cudalabel");
  fail_unless_equals_int(twins.largest_difference(), 0);
}
GST_END_TEST

/// Lines and letters grow with the frame, so the small frame does not say how they look.
GST_START_TEST(a_box_is_drawn_in_the_far_corner) {
  const Shape& shape = shapes.at(__i__);
  const Tiling tiling(shape.format, shape.size, odd_tile);
  const int left = shape.size.width - 800;
  const int top = shape.size.height - 800;
  const Harness harness("cudadraw ! cudapad width=800 height=800 x=" + std::to_string(-left) +
                        " y=" + std::to_string(-top));
  harness.set_caps(tiling.caps());
  Ref<GstBuffer> input = tiling.allocate(nullptr);
  tiling.write(flat_samples(shape.format, tiling.small().width, tiling.small().height, 3),
               input.get());
  gst_buffer_add_video_region_of_interest_meta(input.get(), "a", left + 100, top + 100, 690, 690);
  const Samples corner = harness.read(harness.transform(std::move(input)));
  const auto is_drawn = [&](int x, int y) { return corner.components[0].at(x, y) != 3; };
  fail_unless(is_drawn(100, 600) && is_drawn(789, 600) && is_drawn(600, 100) && is_drawn(600, 789));
  fail_if(is_drawn(600, 600) || is_drawn(0, 799));
}
GST_END_TEST

void add_tests(TCase* tests) {
  // The last shape takes a CPU minutes.
  const bool all = target().is_cuda() || g_strcmp0(g_getenv("CUDAVISION_ALL_SHAPES"), "1") == 0;
  const int count = static_cast<int>(shapes.size()) - (all ? 0 : 1);
  tcase_add_loop_test(tests, filters_give_the_tiles_of_a_small_frame, 0, count);
  tcase_add_loop_test(tests, the_background_gives_the_tiles_of_a_small_frame, 0, count);
  tcase_add_loop_test(tests, the_histogram_keeps_its_proportions, 0, count);
  tcase_add_loop_test(tests, analysers_find_a_patch_in_the_far_corner, 0, count);
  tcase_add_loop_test(tests, regions_are_painted_in_the_far_corner, 0, count);
  tcase_add_loop_test(tests, a_box_is_drawn_in_the_far_corner, 0, count);
}

const SuiteRegistration registration("large-frames", add_tests);

}  // namespace
}  // namespace cudavision::test
