// SPDX-License-Identifier: LGPL-2.1-or-later
// Small generated scenes. The pipeline tests have real clips, and other filters beside this one.
#include <cmath>
#include <functional>
#include <utility>

#include "kernels/core/geometry.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/random.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

constexpr GstClockTime frame_time = GST_SECOND / 25;

/// A camera that pans over waves, in levels from 0 to 255.
struct Scene {
  std::string format = "GRAY8";
  Size size{72, 48};
  double speed = 0;
  double noise = 8;

  [[nodiscard]] Samples clean(int frame) const { return render(frame, 0); }
  [[nodiscard]] Samples noisy(int frame) const { return render(frame, noise); }

  [[nodiscard]] Samples render(int frame, double deviation) const {
    Samples samples(format, size.width, size.height);
    Random random(frame + 1);
    for (int c = 0; Component & component : samples.components) {
      for (int y = 0; y < component.height; ++y) {
        for (int x = 0; x < component.width; ++x) {
          const double u = 1.0 * x * size.width / component.width + speed * frame + 7 * c;
          const double v = 1.0 * y * size.height / component.height + speed * frame / 3;
          // Nearly Gaussian, with a variance of 1.
          const double grain =
              (random.between(-999, 999) + random.between(-999, 999) + random.between(-999, 999)) /
              1000.0;
          const double level = 128 + 40 * std::sin(u / 9) * std::cos(v / 7) +
                               12 * std::sin(u / 2 + 3 * std::sin(v / 5)) + deviation * grain;
          component.at(x, y) = std::lround(std::clamp(level / 255, 0.0, 1.0) * samples.max_value());
        }
      }
      ++c;
    }
    return samples;
  }
};

/// The root of the mean square, as a level.
double error_of(const Samples& one, const Samples& other, std::size_t component = 0) {
  const std::vector<int>& values = one.components[component].values;
  double sum = 0;
  for (std::size_t n = 0; n < values.size(); ++n) {
    sum += std::pow(values[n] - other.components[component].values[n], 2);
  }
  return std::sqrt(sum / values.size()) * 255 / one.max_value();
}

double measured_noise(const Harness& harness) {
  double level = -1;
  g_object_get(harness.element("filter"), "measured-noise", &level, nullptr);
  return level;
}

/// The last of the first `frames` results.
Samples play(const Harness& harness, const Scene& scene, int frames) {
  for (int n = 0; n + 1 < frames; ++n) {
    std::ignore = harness.run(scene.noisy(n));
  }
  return harness.run(scene.noisy(frames - 1));
}

/// All results, to the end of the stream. `before(n)` is called before each frame goes in.
std::vector<Samples> play_to_end(const Harness& harness, const Scene& scene, int frames,
                                 const std::function<void(int)>& before = nullptr) {
  harness.set_caps(scene.clean(0).caps());
  for (int n = 0; n < frames; ++n) {
    if (before) {
      before(n);
    }
    auto buffer = tight_buffer(scene.noisy(n));
    GST_BUFFER_PTS(buffer.get()) = n * frame_time;
    fail_unless_equals_int(harness.push(std::move(buffer)), GST_FLOW_OK);
  }
  fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_eos()));
  std::vector<Samples> results;
  while (const auto buffer = adopt(gst_harness_try_pull(harness.gst()))) {
    fail_unless_equals_uint64(GST_BUFFER_PTS(buffer.get()), results.size() * frame_time);
    results.push_back(harness.read(buffer));
  }
  fail_unless_equals_int(results.size(), frames);
  return results;
}

GST_START_TEST(matches_the_definition_at_both_ends_of_strength) {
  for (const char* format : {"NV12", "GRAY16_BE", "BGRA", "I422_12LE"}) {
    const Scene scene{format, {37, 27}, 1.5};
    const auto untouched = play_to_end(Harness("cudadenoise strength=0 lookahead=1"), scene, 3);
    for (int n = 0; n < 3; ++n) {
      fail_unless(largest_difference(untouched[n], scene.noisy(n)) == 0, "%s, %d", format, n);
    }
  }
  // Against such noise nothing is detail or motion, so flat frames are averaged with equal weights.
  const Harness harness("cudadenoise noise=60000");
  int sum = 0;
  for (int n = 1; const int value : {10000, 30000, 2000, 50000, 8000}) {
    sum += value;
    const Samples mean = flat_samples("GRAY16_LE", 37, 27, sum / n++);
    fail_unless(largest_difference(harness.run(flat_samples("GRAY16_LE", 37, 27, value)), mean) <=
                1);
  }
}
GST_END_TEST

GST_START_TEST(cleans_every_channel_of_a_pan_and_keeps_alpha) {
  for (const std::string& format : listed_formats()) {
    const Scene scene{format, {56, 40}, 2.4};
    const Harness harness("cudadenoise name=filter");
    const Samples result = play(harness, scene, 4);
    for (std::size_t c = 0; c < result.components.size(); ++c) {
      const double error = error_of(result, c < 3 ? scene.clean(3) : scene.noisy(3), c);
      fail_unless(c < 3 ? error < 0.55 * scene.noise : error == 0, "%s, %zu: %f", format.c_str(), c,
                  error);
    }
    fail_unless(std::abs(measured_noise(harness) / scene.noise - 1) < 0.12, "%s: %f",
                format.c_str(), measured_noise(harness));
  }
}
GST_END_TEST

GST_START_TEST(measures_and_takes_noise_as_a_level) {
  const Scene scene{"GRAY16_LE"};
  const Harness in_counts("cudadenoise name=filter level-bits=16 noise=2056");
  const Harness in_bytes("cudadenoise name=filter noise=4 strength=2");
  fail_unless(measured_noise(in_counts) == 0);
  fail_unless(largest_difference(play(in_counts, scene, 3), play(in_bytes, scene, 3)) == 0);
  fail_unless(std::abs(measured_noise(in_counts) / measured_noise(in_bytes) - 257) < 0.01);
  fail_unless(std::abs(measured_noise(in_bytes) - scene.noise) < 0.8);
}
GST_END_TEST

GST_START_TEST(follows_a_change_of_the_noise) {
  const Harness harness("cudadenoise name=filter");
  for (int n = 0; const double noise : {3, 15, 5}) {
    for (const int end = n + 16; n < end; ++n) {
      std::ignore = harness.run(Scene{}.render(n, noise));
    }
    fail_unless(std::abs(measured_noise(harness) / noise - 1) < 0.15, "%f for %f",
                measured_noise(harness), noise);
  }
}
GST_END_TEST

GST_START_TEST(looks_ahead_with_latency_and_drains) {
  const Scene scene{.format = "I420", .speed = 1.3};
  double error = INFINITY;
  for (int lookahead = 0; lookahead <= 3; ++lookahead) {
    const Harness harness("cudadenoise lookahead=" + std::to_string(lookahead));
    const auto results = play_to_end(harness, scene, 5, [&](int n) {
      fail_unless_equals_int(gst_harness_buffers_received(harness.gst()),
                             std::max(n - lookahead, 0));
    });
    fail_unless_equals_uint64(gst_harness_query_latency(harness.gst()), lookahead * frame_time);
    const double before = std::exchange(error, error_of(results[0], scene.clean(0)));
    fail_unless(error < before, "%d: %f after %f", lookahead, error, before);
  }
}
GST_END_TEST

GST_START_TEST(keeps_its_history_when_properties_change) {
  const Scene scene;
  const Samples afresh = run_alone("cudadenoise", scene.noisy(8));
  for (const auto& [name, value] :
       {std::pair{"strength", "1.2"}, {"noise", "8"}, {"lookahead", "0"}, {"lookahead", "3"}}) {
    const Harness harness("cudadenoise name=filter lookahead=1");
    const auto results = play_to_end(harness, scene, 9, [&, name = name, value = value](int n) {
      if (n == 8) {
        gst_util_set_object_arg(G_OBJECT(harness.element("filter")), name, value);
      }
    });
    fail_unless(error_of(results[8], scene.clean(8)) < 0.6 * error_of(afresh, scene.clean(8)),
                "%s=%s", name, value);
  }
}
GST_END_TEST

GST_START_TEST(starts_afresh_with_a_new_format_or_segment) {
  const Harness harness("cudadenoise");
  for (int segments = 0; const char* format : {"GRAY8", "RGB", "P010_10LE", "GRAY8"}) {
    const Scene scene{format};
    const Samples expected = play(Harness("cudadenoise"), scene, 2);
    fail_unless(largest_difference(play(harness, scene, 2), expected) == 0, "%s", format);
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.base = ++segments * GST_SECOND;
    fail_unless(gst_harness_push_event(harness.gst(), gst_event_new_segment(&segment)));
    fail_unless(largest_difference(play(harness, scene, 2), expected) == 0, "%s", format);
  }
}
GST_END_TEST

GST_START_TEST(leaves_flat_and_repeated_pictures_alone) {
  for (const int value : {0, 77, 255}) {
    const Samples flat = flat_samples("RGB", 40, 24, value);
    const Harness harness("cudadenoise");
    for (int n = 0; n < 3; ++n) {
      fail_unless_equals_int(largest_difference(harness.run(flat), flat), 0);
    }
  }
  // Grain that stays is texture.
  const Samples still = Scene{}.noisy(0);
  const Harness harness("cudadenoise");
  std::ignore = harness.run(still);
  fail_unless_equals_int(largest_difference(harness.run(still), still), 0);
}
GST_END_TEST

GST_START_TEST(matches_the_definition_of_a_repeat) {
  const Scene scene;
  const Harness harness("cudadenoise name=it");
  const auto measured = [&] {
    double noise = 0;
    g_object_get(harness.element("it"), "measured-noise", &noise, nullptr);
    return noise;
  };
  for (int n = 0; n < 3; ++n) {
    std::ignore = harness.run(scene.noisy(n));
  }
  const double before = measured();
  for (int repeat = 0; repeat < 7; ++repeat) {
    std::ignore = harness.run(scene.noisy(2));
    fail_unless(measured() == before);
  }
  for (int still = 0; still < 8; ++still) {
    std::ignore = harness.run(scene.noisy(2));
  }
  fail_unless(measured() != before);
}
GST_END_TEST

GST_START_TEST(gives_the_bits_of_the_cpu_on_random_scenes) {
  Random random(1);
  for (int attempt = 0; attempt < 24; ++attempt) {
    const Scene scene{random.pick(listed_formats()),
                      {random.between(1, 400), random.between(1, 200)},
                      random.between(0, 90) / 7.0,
                      random.between(0, 25) * 1.0};
    const std::string element = "cudadenoise lookahead=" + std::to_string(random.between(0, 3));
    const auto on_gpu = play_to_end(Harness(element), scene, 6);
    const auto on_cpu = play_to_end(Harness(element + " backend=cpu"), scene, 6);
    for (int n = 0; n < 6; ++n) {
      fail_unless(largest_difference(on_gpu[n], on_cpu[n]) == 0, "attempt %d, frame %d: by %d",
                  attempt, n, largest_difference(on_gpu[n], on_cpu[n]));
    }
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, matches_the_definition_at_both_ends_of_strength);
  tcase_add_test(tests, cleans_every_channel_of_a_pan_and_keeps_alpha);
  tcase_add_test(tests, measures_and_takes_noise_as_a_level);
  tcase_add_test(tests, follows_a_change_of_the_noise);
  tcase_add_test(tests, looks_ahead_with_latency_and_drains);
  tcase_add_test(tests, keeps_its_history_when_properties_change);
  tcase_add_test(tests, starts_afresh_with_a_new_format_or_segment);
  tcase_add_test(tests, leaves_flat_and_repeated_pictures_alone);
  tcase_add_test(tests, matches_the_definition_of_a_repeat);
  if (target().is_cuda()) {
    tcase_add_test(tests, gives_the_bits_of_the_cpu_on_random_scenes);
  }
}

const SuiteRegistration registration("denoise", add_tests);

}  // namespace
}  // namespace cudavision::test
