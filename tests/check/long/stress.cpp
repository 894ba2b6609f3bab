// SPDX-License-Identifier: LGPL-2.1-or-later
// Random pipelines, disturbed at random. CUDAVISION_STRESS_SEED is the first seed, and
// CUDAVISION_STRESS_CHAINS their number. A seed fixes every choice, but not how threads interleave.
#include <algorithm>
#include <array>
#include <deque>

#include "tests/check/support/descriptor.h"
#include "tests/check/support/property_fuzzer.h"
#include "tests/check/support/scene_source.h"
#include "tests/check/support/suite.h"
#include "tests/check/support/watchdog.h"

namespace cudavision::test {
namespace {

unsigned from_environment(const char* name, unsigned otherwise) {
  const char* text = g_getenv(name);
  return text != nullptr ? std::stoul(text) : otherwise;
}

Scene random_scene(Random& random) {
  constexpr std::array converted = {"NV16", "GBRA", "RGB16", "Y41B", "VUYA"};
  const bool native = !random.one_in(6);
  const std::string format = native ? random.pick(listed_formats()) : random.pick(converted);
  const auto side = [&](int max) { return random.between(1, random.one_in(8) ? 3 : max); };
  // GStreamer's converter writes whole groups of pixels.
  const int width = native ? side(160) : GST_ROUND_UP_4(side(160));
  const Samples shape(format, width, side(100));

  Scene scene{shape.caps(), {}, !random.one_in(3)};
  // Noise also sets the bits that a deep format leaves unused.
  const bool noise = !native || random.one_in(6);
  const unsigned picture = random.seed();
  for (int n = random.between(1, 12); n > 0; --n) {
    const Ref<GstBuffer>& frame = scene.frames.emplace_back(
        noise ? adopt(gst_buffer_new_and_alloc(shape.info.size))
              : tight_buffer(random_samples(format, width, shape.info.height, picture + n / 4)));
    if (noise) {
      std::vector<guint8> bytes(shape.info.size);
      std::ranges::generate(bytes, [&] { return random.seed(); });
      gst_buffer_fill(frame.get(), 0, bytes.data(), bytes.size());
    }
  }
  return scene;
}

/// A tree of elements, with one sink at the end of each branch.
class RandomChain {
 public:
  /// Consecutive seeds lead with each element in turn.
  RandomChain(unsigned seed, Random& random) : random_(random) {
    text = element(seed % elements_under_test().size()) + " name=head";
    add_branch(random.between(0, 4));
  }

  std::string text;
  int sinks = 0;

 private:
  std::string element(std::size_t index) {
    const std::string description = elements_under_test().at(index).description;
    return description + (target().is_cuda() && random_.one_in(10) ? " backend=cpu" : "");
  }

  std::string queue() { return "queue max-size-buffers=" + std::to_string(random_.between(1, 4)); }

  void add_branch(int length) {
    for (; length > 0; --length) {
      const std::string next = element(random_.seed() % elements_under_test().size());
      if (random_.one_in(6)) {
        const std::string tee = "tee" + std::to_string(tees_++);
        text += " ! tee name=" + tee + " ! " + queue();
        add_branch(random_.between(0, 2));
        text += " " + tee + ". ! " + queue();
        continue;
      }
      text += (random_.one_in(3) ? " ! " + queue() : "") + " ! " + next;
      if (random_.one_in(8)) {
        text += " ! capsfilter caps=video/x-raw,format=" + random_.pick(listed_formats()) + " ! " +
                element(random_.seed() % elements_under_test().size());
      } else if (target().is_cuda() && !next.ends_with("backend=cpu") && random_.one_in(3)) {
        // This peer takes CUDA memory whatever follows it.
        text += " ! capsfilter caps=\"video/x-raw(memory:CUDAMemory)\" ! " +
                random_.pick(elements_under_test()).description;
      }
    }
    // No preroll: a branch that delays frames would starve while the other's queue is full.
    text += " ! fakesink async=false sync=false name=sink" + std::to_string(sinks++);
  }

  Random& random_;
  int tees_ = 0;
};

bool is_cuda(const GstCaps* caps) {
  return gst_caps_features_contains(gst_caps_get_features(caps, 0), "memory:CUDAMemory");
}

/// Reads every frame that reaches a sink, and notes any that is out of turn.
struct SinkCounter {
  explicit SinkCounter(GstElement* sink) {
    gst_pad_add_probe(
        GST_PAD(sink->sinkpads->data),
        static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM |
                                     GST_PAD_PROBE_TYPE_EVENT_FLUSH),
        [](GstPad* pad, GstPadProbeInfo* info, gpointer self) {
          static_cast<SinkCounter*>(self)->see(pad, info);
          return GST_PAD_PROBE_OK;
        },
        this, nullptr);
  }

  void see(GstPad* pad, GstPadProbeInfo* info) {
    if (!GST_IS_BUFFER(info->data)) {
      if (GST_EVENT_TYPE(info->data) == GST_EVENT_FLUSH_STOP) {
        frames = 0;
      }
      return;
    }
    GstBuffer* buffer = gst_pad_probe_info_get_buffer(info);
    out_of_turn += frames.exchange(buffer->offset + 1) == buffer->offset ? 0 : 1;
    const auto caps = adopt(gst_pad_get_current_caps(pad));
    GstVideoInfo shape;
    GstVideoFrame frame;
    if (caps && gst_video_info_from_caps(&shape, caps.get()) &&
        (gst_buffer_get_size(buffer) == shape.size || is_cuda(caps.get())) &&
        gst_video_frame_map(&frame, &shape, buffer, GST_MAP_READ)) {
      gst_video_frame_unmap(&frame);
    } else {
      ++unlike_their_caps;
    }
    ++total;
  }

  std::atomic<guint64> frames = 0;  ///< Since the last flush or start.
  std::atomic<int> total = 0;
  std::atomic<int> out_of_turn = 0;
  std::atomic<int> unlike_their_caps = 0;
};

class Trial {
 public:
  Trial(Random& random, const RandomChain& chain, std::vector<Scene> scenes)
      : random_(random),
        source_(std::move(scenes)),
        pipeline_(chain.text),
        fuzzer_(pipeline_, random.seed()) {
    GstElement* head = pipeline_.element("head");
    gst_bin_add(GST_BIN(GST_OBJECT_PARENT(head)), source_.element());
    fail_unless(gst_element_link(source_.element(), head));
    for (int n = 0; n < chain.sinks; ++n) {
      counters_.emplace_back(pipeline_.element(("sink" + std::to_string(n)).c_str()));
    }
  }

  /// The first fault, if any. The pipeline stops either way.
  std::string run() {
    start();
    for (int step = 0; step < 12 && fault_.empty(); ++step) {
      play(random_.between(0, 8));
      disturb();
    }
    play_to_end();
    stop(GST_STATE_NULL);
    return fault_;
  }

 private:
  void expect(bool good, const std::string& fault) {
    if (!good && fault_.empty()) {
      fault_ = fault;
    }
  }

  bool set_state(GstState state) {
    return gst_element_set_state(pipeline_.get(), state) != GST_STATE_CHANGE_FAILURE;
  }

  /// Whether the stream has ended.
  bool read_bus(GstClockTime timeout) {
    bool ended = false;
    while (const auto message =
               adopt(gst_bus_timed_pop(GST_ELEMENT_BUS(pipeline_.get()), timeout))) {
      if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) {
        expect(false, GST_MESSAGE_SRC_NAME(message.get()) + (": " + text_of(message.get())));
      }
      ended |= GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS;
      timeout = 0;
    }
    return ended;
  }

  /// Random values need not go together, which is an error at start.
  void start() {
    if (set_state(GST_STATE_PLAYING)) {
      return;
    }
    const auto message =
        adopt(gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), GST_MESSAGE_ERROR));
    GError* error = nullptr;
    gst_message_parse_error(message.get(), &error, nullptr);
    expect(g_error_matches(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS), error->message);
    g_error_free(error);
    set_state(GST_STATE_NULL);
    fuzzer_.with_first_values([&] { expect(set_state(GST_STATE_PLAYING), "it does not start"); });
  }

  void stop(GstState state) {
    expect(set_state(GST_STATE_READY), "it does not stop");
    read_bus(0);
    set_state(state);
    for (SinkCounter& counter : counters_) {
      expect(counter.out_of_turn == 0, "a frame is lost or repeated");
      expect(counter.unlike_their_caps == 0, "a frame does not match its caps");
      counter.frames = 0;
    }
  }

  void play(int frames) {
    const SinkCounter& counter = random_.pick(counters_);
    for (const int enough = counter.total + frames; counter.total < enough && fault_.empty();) {
      expect(!read_bus(GST_MSECOND), "the stream ends early");
    }
  }

  void play_to_end() {
    source_.end();
    while (fault_.empty() && !read_bus(GST_SECOND)) {
    }
    for (const SinkCounter& counter : counters_) {
      expect(counter.frames == source_.frames_sent(), "the last frames are lost");
    }
  }

  void seek(GstSeekFlags flags) {
    const auto position = static_cast<gint64>(random_.between(0, 100) * SceneSource::frame_time);
    expect(gst_element_seek_simple(source_.element(), GST_FORMAT_TIME, flags, position),
           "a seek fails");
  }

  void disturb() {
    switch (random_.between(0, 6)) {
      case 0:
        return seek(GST_SEEK_FLAG_FLUSH);
      case 1:
        return seek(GST_SEEK_FLAG_NONE);
      case 2:
        gst_element_send_event(source_.element(), gst_event_new_flush_start());
        gst_element_send_event(source_.element(), gst_event_new_flush_stop(random_.one_in(2)));
        return;
      case 3:
        expect(set_state(GST_STATE_PAUSED), "it does not pause");
        if (random_.one_in(2)) {
          seek(GST_SEEK_FLAG_FLUSH);
        }
        return expect(set_state(GST_STATE_PLAYING), "it does not play on");
      case 4:
        stop(random_.one_in(2) ? GST_STATE_READY : GST_STATE_NULL);
        return start();
      default:
        play_to_end();
        return seek(GST_SEEK_FLAG_FLUSH);
    }
  }

  Random& random_;
  SceneSource source_;
  std::deque<SinkCounter> counters_;
  Pipeline pipeline_;
  PropertyFuzzer fuzzer_;
  std::string fault_;
};

std::string try_seed(unsigned seed) {
  const Watchdog watchdog;
  Random random(seed);
  const RandomChain chain(seed, random);
  // Ahead of the trial, for one that crashes.
  g_print("seed %u: %s\n", seed, chain.text.c_str());
  std::vector<Scene> scenes(random.between(1, 5));
  std::ranges::generate(scenes, [&] { return random_scene(random); });
  const std::string fault = Trial(random, chain, std::move(scenes)).run();
  return fault.empty() ? fault : fault + ", in " + chain.text;
}

GST_START_TEST(survives_random_chains_and_disturbances) {
  const unsigned seed = from_environment("CUDAVISION_STRESS_SEED", 1) + __i__;
  const std::string fault = try_seed(seed);
  fail_unless(fault.empty(), "seed %u: %s", seed, fault.c_str());
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_loop_test(tests, survives_random_chains_and_disturbances, 0,
                      from_environment("CUDAVISION_STRESS_CHAINS", 32));
}

const SuiteRegistration registration("stress", add_tests);

}  // namespace
}  // namespace cudavision::test
