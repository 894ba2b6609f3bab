// SPDX-License-Identifier: LGPL-2.1-or-later
// A live source and a sink that keeps time by a test clock: latency and quality of service.
#include <gst/app/gstappsrc.h>
#include <gst/base/gstbasesink.h>
#include <gst/check/gsttestclock.h>

#include <algorithm>
#include <atomic>

#include "tests/check/support/descriptor.h"
#include "tests/check/support/parts.h"
#include "tests/check/support/suite.h"
#include "tests/check/support/watchdog.h"

namespace cudavision::test {
namespace {

constexpr GstClockTime frame_time = 40 * GST_MSECOND;
constexpr int frame_count = 30;

/// A camera that has each frame after one frame time, and can keep it for four more.
class LivePipeline : public Pipeline {
 public:
  /// The sink takes `render_time` to show a frame.
  LivePipeline(const std::string& chain, GstClockTime render_time)
      : Pipeline(
            "appsrc name=source is-live=true format=time min-latency=40000000 "
            "max-latency=200000000 ! " +
            chain +
            " ! fakesink name=sink sync=true qos=true processing-deadline=0 "
            "signal-handoffs=true"),
        render_time_(render_time) {
    gst_pipeline_use_clock(GST_PIPELINE(get()), clock_.get());
    g_signal_connect_swapped(element("sink"), "handoff", G_CALLBACK(render), this);
    gst_pad_add_probe(
        GST_PAD(element("source")->srcpads->data), GST_PAD_PROBE_TYPE_EVENT_UPSTREAM,
        [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer count) {
          *static_cast<std::atomic<int>*>(count) += GST_EVENT_TYPE(info->data) == GST_EVENT_QOS;
          return GST_PAD_PROBE_OK;
        },
        &qos_events_at_source, nullptr);
  }
  ~LivePipeline() { gst_element_set_state(get(), GST_STATE_NULL); }

  void play() {
    const Watchdog watchdog;
    GstAppSrc* source = GST_APP_SRC(element("source"));
    const Samples picture = random_samples("I420", 64, 48);
    gst_app_src_set_caps(source, picture.caps().get());
    gst_element_set_state(get(), GST_STATE_PLAYING);
    for (int n = 0; n < frame_count; ++n) {
      gst_app_src_push_buffer(source, timed(picture, n * frame_time).release());
    }
    gst_app_src_end_of_stream(source);
    for (bool ended = false; !ended;) {
      const auto message = adopt(gst_bus_timed_pop(GST_ELEMENT_BUS(get()), GST_MSECOND / 4));
      if (message) {
        ended = take(message.get());
      } else if (gst_test_clock_peek_id_count(test_clock()) > 0) {
        gst_test_clock_crank(test_clock());
      }
    }
  }

  void expect_latency(GstClockTime added) const {
    const auto query = adopt(gst_query_new_latency());
    fail_unless(gst_element_query(get(), query.get()));
    gboolean live = FALSE;
    GstClockTime min = 0;
    GstClockTime max = 0;
    gst_query_parse_latency(query.get(), &live, &min, &max);
    fail_unless(live);
    fail_unless_equals_uint64(min, frame_time + added);
    fail_unless_equals_uint64(max, 5 * frame_time + added);
    fail_unless_equals_uint64(gst_base_sink_get_latency(GST_BASE_SINK(element("sink"))), min);
  }

  std::vector<GstClockTime> shown;
  std::vector<GstClockTime> dropped;  ///< As the plugin's QoS messages say.
  int results = 0;
  std::atomic<int> qos_events_at_source = 0;

 private:
  [[nodiscard]] GstTestClock* test_clock() const { return GST_TEST_CLOCK(clock_.get()); }

  static void render(LivePipeline* self, GstBuffer* buffer) {
    self->shown.push_back(GST_BUFFER_PTS(buffer));
    gst_test_clock_advance_time(self->test_clock(),
                                static_cast<GstClockTimeDiff>(self->render_time_));
  }

  /// Whether the stream has ended.
  bool take(GstMessage* message) {
    const GstMessageType type = GST_MESSAGE_TYPE(message);
    if (type == GST_MESSAGE_ERROR) {
      ck_abort_msg("%s", text_of(message).c_str());
    } else if (type == GST_MESSAGE_LATENCY) {
      gst_bin_recalculate_latency(GST_BIN(get()));
    } else if (type == GST_MESSAGE_QOS && is_of_the_plugin(message->src)) {
      gst_message_parse_qos(message, nullptr, nullptr, nullptr, &dropped.emplace_back(), nullptr);
    } else if (type == GST_MESSAGE_ELEMENT) {
      ++results;
    }
    return type == GST_MESSAGE_EOS;
  }

  GstClockTime render_time_;
  Ref<GstClock> clock_ = adopt(gst_test_clock_new());
};

constexpr GstClockTime slow = 3 * frame_time;

void expect_each_frame_shown_or_dropped(const LivePipeline& pipeline) {
  fail_unless(std::ranges::is_sorted(pipeline.shown));
  std::vector<GstClockTime> all;
  std::ranges::merge(pipeline.shown, pipeline.dropped, std::back_inserter(all));
  fail_unless_equals_int(all.size(), frame_count);
  for (int n = 0; n < frame_count; ++n) {
    fail_unless_equals_uint64(all[n], n * frame_time);
  }
}

void expect_to_catch_up(LivePipeline& pipeline) {
  pipeline.play();
  expect_each_frame_shown_or_dropped(pipeline);
  fail_unless(
      pipeline.dropped.size() >= frame_count / 3 && pipeline.shown.size() >= frame_count / 6,
      "%zu frames were dropped", pipeline.dropped.size());
  fail_unless(pipeline.qos_events_at_source > 0);
}

GST_START_TEST(adds_no_latency_and_drops_nothing_for_a_quick_sink) {
  LivePipeline pipeline(elements_under_test().at(__i__).description + " qos=true", frame_time / 2);
  pipeline.play();
  pipeline.expect_latency(0);
  expect_each_frame_shown_or_dropped(pipeline);
  fail_unless(pipeline.dropped.empty());
}
GST_END_TEST

GST_START_TEST(with_qos_drops_and_reports_frames_for_a_slow_sink) {
  LivePipeline pipeline(elements_under_test().at(__i__).description + " qos=true", slow);
  expect_to_catch_up(pipeline);
}
GST_END_TEST

GST_START_TEST(a_slow_sink_costs_pictures_but_no_results) {
  LivePipeline pipeline("cudathreshold ! cudalabel post-messages=true ! cudadraw", slow);
  pipeline.play();
  expect_each_frame_shown_or_dropped(pipeline);
  fail_if(pipeline.dropped.empty());
  fail_unless_equals_int(pipeline.results, frame_count);
  fail_unless_equals_int(pipeline.qos_events_at_source, 0);
}
GST_END_TEST

GST_START_TEST(a_slow_sink_beyond_a_tee_costs_no_results) {
  for (const char* analyser :
       {"cudalabel post-messages=true", "cudalabel post-messages=true qos=true"}) {
    LivePipeline pipeline(std::string("cudathreshold ! tee name=split ! ") + analyser +
                              " ! fakesink async=false split. ! identity",
                          slow);
    pipeline.play();
    fail_unless((pipeline.results == frame_count) != g_str_has_suffix(analyser, "qos=true"));
  }
}
GST_END_TEST

GST_START_TEST(delays_add_up_and_the_sink_allows_for_them) {
  LivePipeline pipeline("cudamorphology frames=3 ! cudasusan ! cudamorphology frames=5", 0);
  pipeline.play();
  pipeline.expect_latency(3 * frame_time);
  fail_unless_equals_int(pipeline.shown.size(), frame_count);
}
GST_END_TEST

GST_START_TEST(a_delaying_filter_catches_up_with_a_slow_sink) {
  LivePipeline pipeline("cudamorphology frames=3", slow);
  expect_to_catch_up(pipeline);
}
GST_END_TEST

void add_tests(TCase* tests) {
  ADD_TEST_FOR_EACH_ELEMENT(tests, adds_no_latency_and_drops_nothing_for_a_quick_sink);
  ADD_TEST_FOR_EACH_ELEMENT(tests, with_qos_drops_and_reports_frames_for_a_slow_sink);
  tcase_add_test(tests, a_slow_sink_costs_pictures_but_no_results);
  tcase_add_test(tests, a_slow_sink_beyond_a_tee_costs_no_results);
  tcase_add_test(tests, delays_add_up_and_the_sink_allows_for_them);
  tcase_add_test(tests, a_delaying_filter_catches_up_with_a_slow_sink);
}

const SuiteRegistration registration("live", add_tests);

}  // namespace
}  // namespace cudavision::test
