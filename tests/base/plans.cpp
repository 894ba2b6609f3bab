// SPDX-License-Identifier: LGPL-2.1-or-later
// cudavision-base-tests cpu|cuda
//
// Every combination of a plan's parts, on a fake element.
#include "tests/check/support/gstcheck.h"

#include <cstdio>
#include <cstdlib>
#include <string>

#include "gst/results/results_meta.h"
#undef GST_CAT_DEFAULT
#include "gst/util/debug.h"
#include "tests/base/fake_element.h"

namespace cudavision::test {
namespace {

using Kind = OutputSpec::Kind;

constexpr int side = 32;
constexpr GstClockTime frame_time = GST_SECOND / 25;

const char* backend = nullptr;
Ref<GstContext> cuda_context;

/// Frame n is flat at this level.
int level_of(int number) { return 10 + number; }

Ref<GstCaps> caps_at(int rate, int width = side) {
  return adopt(gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING, "GRAY8", "width",
                                   G_TYPE_INT, width, "height", G_TYPE_INT, side, "framerate",
                                   GST_TYPE_FRACTION, rate, 1, nullptr));
}

/// A fake with those properties, and one that reads its results and passes its picture on.
class Chain {
 public:
  explicit Chain(const std::string& properties, const std::string& reader = "output=2")
      : bus_(gst_bus_new()) {
    const std::string fake = std::string("fake backend=") + backend + " ";
    const auto bin = adopt(GST_ELEMENT(gst_object_ref_sink(gst_parse_bin_from_description(
        (fake + "name=first " + properties + " ! " + fake + reader).c_str(), TRUE, nullptr))));
    gst_element_set_bus(bin.get(), bus_.get());
    if (cuda_context) {
      gst_element_set_context(bin.get(), cuda_context.get());
    }
    first_.reset(gst_bin_get_by_name(GST_BIN(bin.get()), "first"));
    harness_ = gst_harness_new_with_element(bin.get(), "sink", "src");
    set_caps(caps_at(25));
  }

  ~Chain() {
    gst_harness_teardown(harness_);
    gst_bus_set_flushing(bus_.get(), TRUE);
  }

  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  [[nodiscard]] GstHarness* harness() const { return harness_; }
  [[nodiscard]] GstElement* first() const { return first_.get(); }
  void set(const char* property, int value) const {
    g_object_set(first(), property, value, nullptr);
  }

  void set_caps(Ref<GstCaps> caps) {
    gst_video_info_from_caps(&info_, caps.get());
    gst_harness_set_src_caps(harness_, caps.release());
  }

  void push(int count, GstBufferPool* pool = nullptr) {
    for (const int end = pushed_ + count; pushed_ < end; ++pushed_) {
      GstBuffer* buffer = nullptr;
      GstBufferPoolAcquireParams at_once{};
      at_once.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT;
      if (pool != nullptr) {
        fail_unless_equals_int(gst_buffer_pool_acquire_buffer(pool, &buffer, &at_once),
                               GST_FLOW_OK);
      } else {
        buffer = gst_buffer_new_allocate(nullptr, info_.size, nullptr);
      }
      gst_buffer_memset(buffer, 0, level_of(pushed_), info_.size);
      GST_BUFFER_PTS(buffer) = pushed_ * frame_time;
      GST_BUFFER_OFFSET(buffer) = pushed_;
      gst_buffer_add_video_region_of_interest_meta(buffer, "given", 1, pushed_, 2, 2);
      fail_unless_equals_int(gst_harness_push(harness_, buffer), GST_FLOW_OK);
    }
  }

  void send(GstEvent* event) const { fail_unless(gst_harness_push_event(harness_, event)); }
  [[nodiscard]] int waiting() const {
    return static_cast<int>(gst_harness_buffers_in_queue(harness_));
  }

  /// The next frame, which must be frame `number`.
  [[nodiscard]] Ref<GstBuffer> pull(int number) const {
    auto buffer = adopt(gst_harness_try_pull(harness_));
    fail_unless(buffer != nullptr, "frame %d is missing", number);
    fail_unless_equals_uint64(GST_BUFFER_PTS(buffer.get()), number * frame_time);
    return buffer;
  }

  [[nodiscard]] bool has_warned() const {
    return adopt(gst_bus_pop_filtered(bus_.get(), GST_MESSAGE_WARNING)) != nullptr;
  }

 private:
  Ref<GstBus> bus_;
  Ref<GstElement> first_;
  GstHarness* harness_ = nullptr;
  GstVideoInfo info_{};
  int pushed_ = 0;
};

int pixel(const Ref<GstBuffer>& buffer, int x) {
  guint8 value = 0;
  gst_buffer_extract(buffer.get(), x, &value, 1);
  return value;
}

/// In the table of the first fake, or of the reader.
double cell(const Ref<GstBuffer>& buffer, const char* column, int fake = 0) {
  const TableView table = results_on(buffer.get()).at(fake);
  const std::optional<std::size_t> index = table.column(column);
  return index ? table.at(0, *index) : NAN;
}

Rect region(const Ref<GstBuffer>& buffer, int id) {
  const auto* meta = gst_buffer_get_video_region_of_interest_meta_id(buffer.get(), id);
  fail_unless(meta != nullptr);
  return {static_cast<int>(meta->x), static_cast<int>(meta->y), static_cast<int>(meta->w),
          static_cast<int>(meta->h)};
}

std::string with(const char* property, auto value) {
  return std::string(" ") + property + "=" + std::to_string(static_cast<int>(value));
}

void expect_own_frames(Kind kind, int lookahead, int shift, int length) {
  Chain chain("gain=2" + with("output", kind) + with("lookahead", lookahead) +
              with("shift", shift));
  chain.push(length);
  fail_unless_equals_int(chain.waiting(), std::max(length - lookahead, 0));
  fail_unless_equals_uint64(gst_harness_query_latency(chain.harness()), lookahead * frame_time);
  chain.send(gst_event_new_eos());
  for (int n = 0; n < length; ++n) {
    const Ref<GstBuffer> frame = chain.pull(n);
    const int x = shift * n;
    fail_unless_equals_int(pixel(frame, x), level_of(n) * (kind == Kind::passthrough ? 1 : 2));
    fail_unless(x == 0 || kind == Kind::passthrough || pixel(frame, x - 1) == 0);
    fail_unless(cell(frame, "number") == n);
    fail_unless(cell(frame, "seen") == (lookahead > 0 ? std::min(n + 1 + lookahead, length) : 0));
    fail_unless(cell(frame, "x") == Fake::box.x && cell(frame, "upstream_x", 1) == Fake::box.x + x);
    fail_unless((region(frame, 0) == Rect{1 + x, n, 2, 2}));
    fail_unless_equals_int(region(frame, 1).x, Fake::box.x + x);
  }
  fail_unless_equals_int(chain.waiting(), 0);
}

GST_START_TEST(each_frame_keeps_its_picture_table_metas_and_geometry_at_any_delay) {
  for (const Kind kind : {Kind::image, Kind::mask, Kind::passthrough}) {
    for (const int lookahead : {0, 1, 3}) {
      for (const int shift : {0, 2}) {
        expect_own_frames(kind, lookahead, shift, 2);
        expect_own_frames(kind, lookahead, shift, 7);
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(a_delayed_mask_carries_its_own_original) {
  for (const char* needs_input : {" needs-input=true", " needs-input=false"}) {
    for (const char* reader : {"original=true", "original=true lookahead=1 output=2"}) {
      Chain chain("gain=0 lookahead=2" + with("output", Kind::mask) + needs_input, reader);
      chain.push(5);
      chain.send(gst_event_new_eos());
      for (int n = 0; n < 5; ++n) {
        fail_unless_equals_int(pixel(chain.pull(n), 0), level_of(n));
      }
    }
  }
}
GST_END_TEST

GST_START_TEST(held_frames_do_not_starve_a_limited_pool) {
  for (const char* properties : {"output=0", "output=1", "output=2", "needs-input=false"}) {
    const auto pool = adopt(gst_buffer_pool_new());
    GstStructure* config = gst_buffer_pool_get_config(pool.get());
    gst_buffer_pool_config_set_params(config, caps_at(25).get(), side * side, 1, 1);
    fail_unless(gst_buffer_pool_set_config(pool.get(), config));
    gst_buffer_pool_set_active(pool.get(), TRUE);
    Chain chain(std::string("lookahead=3 ") + properties);
    chain.push(6, pool.get());
    for (int n = 0; n < 3; ++n) {
      const Ref<GstBuffer> frame = chain.pull(n);
      fail_unless(g_str_has_prefix(properties, "needs") || pixel(frame, 0) == level_of(n));
      fail_unless_equals_int(region(frame, 0).y, n);
    }
    gst_buffer_pool_set_active(pool.get(), FALSE);
  }
}
GST_END_TEST

GST_START_TEST(the_reset_signal_pushes_held_frames_first) {
  Chain chain("lookahead=2");
  chain.push(3);
  g_signal_emit_by_name(chain.first(), "reset");
  chain.push(3);
  for (int n = 0; n < 4; ++n) {
    fail_unless(cell(chain.pull(n), "seen") == 3);
  }
}
GST_END_TEST

GST_START_TEST(a_flush_drops_held_frames) {
  Chain chain("lookahead=2");
  chain.push(2);
  chain.send(gst_event_new_flush_start());
  chain.send(gst_event_new_flush_stop(TRUE));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  chain.send(gst_event_new_segment(&segment));
  chain.push(3);
  fail_unless(cell(chain.pull(2), "seen") == 3);
}
GST_END_TEST

GST_START_TEST(new_settings_keep_the_history_and_apply_from_the_next_frame_to_arrive) {
  Chain chain("lookahead=2");
  for (int n = 0; n < 6; ++n) {
    chain.set("gain", 1 + n);
    chain.set("extra-column", n % 2);
    chain.push(1);
  }
  fail_unless_equals_int(chain.waiting(), 4);
  chain.send(gst_event_new_eos());
  double clip = NAN;
  for (int n = 0; n < 6; ++n) {
    const Ref<GstBuffer> frame = chain.pull(n);
    fail_unless_equals_int(pixel(frame, 0), level_of(n) * (1 + n));
    fail_unless(results_on(frame.get()).at(0).column("extra").has_value() == (n % 2 == 1));
    clip = n == 0 ? cell(frame, "clip") : clip;
    fail_unless(cell(frame, "clip") == clip);
  }
}
GST_END_TEST

GST_START_TEST(a_new_lookahead_or_size_drains_and_refused_settings_do_nothing) {
  Chain chain("lookahead=3");
  chain.push(3);
  chain.set("lookahead", 1);
  chain.set("refused", 1);
  chain.push(1);
  fail_unless(chain.has_warned());
  fail_unless_equals_int(chain.waiting(), 1);
  chain.set("refused", 0);
  chain.push(1);
  fail_unless_equals_int(chain.waiting(), 4);
  chain.set("width", 2 * side);
  chain.push(2);
  for (int n = 0; n < 6; ++n) {
    fail_unless_equals_int(gst_buffer_get_size(chain.pull(n).get()), (n < 5 ? 1 : 2) * side * side);
  }
}
GST_END_TEST

GST_START_TEST(new_caps_drain_and_only_a_new_size_resets) {
  Chain chain("lookahead=1");
  chain.push(2);
  chain.set_caps(caps_at(15));
  fail_unless_equals_int(chain.waiting(), 2);
  chain.push(2);
  chain.set_caps(caps_at(15, 2 * side));
  chain.push(2);
  for (int n = 0; const int seen : {2, 2, 4, 4, 2}) {
    fail_unless(cell(chain.pull(n++), "seen") == seen);
  }
}
GST_END_TEST

GST_START_TEST(results_regions_and_the_pointer_follow_a_turn) {
  Chain chain("turns=true lookahead=1");
  chain.push(2);
  const Ref<GstBuffer> frame = chain.pull(0);
  const Rect turned{side - Fake::box.y - Fake::box.height, Fake::box.x, Fake::box.height,
                    Fake::box.width};
  fail_unless(cell(frame, "upstream_x", 1) == turned.x && cell(frame, "upstream_y", 1) == turned.y);
  fail_unless(region(frame, 1) == turned);
  const GstStructure* result = results_on(frame.get()).at(0).structure();
  fail_unless(gst_structure_has_field(result, "view-matrix"));
  fail_if(gst_structure_has_field(result, "view-x"));

  gst_harness_push_upstream_event(
      chain.harness(), gst_navigation_event_new_mouse_move(30, 5, GST_NAVIGATION_MODIFIER_NONE));
  Point pointer;
  while (const auto event = adopt(gst_harness_try_pull_upstream_event(chain.harness()))) {
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_NAVIGATION) {
      gst_navigation_event_get_coordinates(event.get(), &pointer.x, &pointer.y);
    }
  }
  fail_unless((pointer == Point{5, 2}), "%g,%g", pointer.x, pointer.y);
}
GST_END_TEST

/// The first fake's item of a result structure.
const GstStructure* item_of(const GstStructure* result) {
  return gst_value_get_structure(
      gst_value_array_get_value(gst_structure_get_value(result, "items"), 0));
}

GST_START_TEST(items_stay_whole_on_kept_buffers_and_in_copies_while_others_are_recycled) {
  std::vector<Ref<GstBuffer>> buffers;
  std::vector<Ref<GstStructure>> copies;
  {
    Chain chain("");
    for (int n = 0; n < 24; ++n) {
      chain.push(1);
      Ref<GstBuffer> frame = chain.pull(n);
      copies.emplace_back(gst_structure_copy(results_on(frame.get()).at(0).structure()));
      if (n % 3 == 0) {
        buffers.push_back(n % 2 == 0 ? std::move(frame) : adopt(gst_buffer_copy(frame.get())));
      }
    }
  }
  const auto expect_number = [](const GstStructure* result, int expected) {
    double number = -1;
    fail_unless(gst_structure_get_double(item_of(result), "number", &number) && number == expected);
    fail_if(gst_structure_has_field(item_of(result), "upstream_x"));
  };
  for (int n = 0; n < 24; ++n) {
    expect_number(copies[n].get(), n);
    expect_number(results_on(buffers[n / 3].get()).at(0).structure(), n / 3 * 3);
  }
}
GST_END_TEST

/// Keeps one context for all tests, since making one takes longer than they do.
bool find_gpu() {
  const auto element =
      adopt(GST_ELEMENT(gst_object_ref_sink(gst_parse_launch("fake backend=cuda", nullptr))));
  const bool started =
      gst_element_set_state(element.get(), GST_STATE_PAUSED) != GST_STATE_CHANGE_FAILURE;
  cuda_context = adopt(gst_element_get_context(element.get(), "gst.cuda.context"));
  gst_element_set_state(element.get(), GST_STATE_NULL);
  return started;
}

int run() {
  init_debug_categories();
  register_results_meta();
  register_element<Fake>(nullptr);
  if (g_str_equal(backend, "cuda") && !find_gpu()) {
    constexpr int exit_skipped = 77;
    std::puts("No usable GPU.");
    return g_strcmp0(g_getenv("CUDAVISION_REQUIRE_GPU"), "1") == 0 ? EXIT_FAILURE : exit_skipped;
  }
  Suite* suite = suite_create(backend);
  TCase* tests = tcase_create("plans");
  suite_add_tcase(suite, tests);
  tcase_add_test(tests, each_frame_keeps_its_picture_table_metas_and_geometry_at_any_delay);
  tcase_add_test(tests, a_delayed_mask_carries_its_own_original);
  tcase_add_test(tests, held_frames_do_not_starve_a_limited_pool);
  tcase_add_test(tests, the_reset_signal_pushes_held_frames_first);
  tcase_add_test(tests, a_flush_drops_held_frames);
  tcase_add_test(tests, new_settings_keep_the_history_and_apply_from_the_next_frame_to_arrive);
  tcase_add_test(tests, a_new_lookahead_or_size_drains_and_refused_settings_do_nothing);
  tcase_add_test(tests, new_caps_drain_and_only_a_new_size_resets);
  tcase_add_test(tests, results_regions_and_the_pointer_follow_a_turn);
  tcase_add_test(tests, items_stay_whole_on_kept_buffers_and_in_copies_while_others_are_recycled);
  const int failures = gst_check_run_suite(suite, backend, __FILE__);
  cuda_context.reset();
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace cudavision::test

int main(int argc, char** argv) {
  // CUDA does not survive a fork, and the plugin's types would clash with this program's.
  g_setenv("CK_FORK", "no", TRUE);
  g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_check_init(&argc, &argv);
  if (argc != 2 || !(g_str_equal(argv[1], "cpu") || g_str_equal(argv[1], "cuda"))) {
    std::puts("Usage: cudavision-base-tests cpu|cuda");
    return EXIT_FAILURE;
  }
  cudavision::test::backend = argv[1];
  return cudavision::test::run();
}
