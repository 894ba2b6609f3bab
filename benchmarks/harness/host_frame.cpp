// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/harness/host_frame.h"

#include <atomic>
#include <stdexcept>
#include <string>

#include "kernels/core/parallel.h"

namespace cudavision::bench {
namespace {

/// Calls `visit(difference, x, y)` for each sample, from several threads, and gives the mean of
/// what it returns.
double compare(const HostFrame& actual, const HostFrame& expected, const auto& visit) {
  const Image ours = actual.image();
  const Image theirs = expected.image();
  std::atomic<std::int64_t> total = 0;
  double count = 0;
  for (int c = 0; c < ours.channel_count; ++c) {
    const Channel& one = ours.channels[c];
    const Channel& other = theirs.channels[c];
    count += 1.0 * one.width * one.height;
    parallel_for(one.height, 32, [&](int top, int bottom) {
      std::int64_t sum = 0;
      for (int y = top; y < bottom; ++y) {
        for (int x = 0; x < one.width; ++x) {
          const unsigned value = one.sample.load(one.at(x, y));
          sum += visit(static_cast<int>(value - other.sample.load(other.at(x, y))), x, y);
        }
      }
      total += sum;
    });
  }
  return static_cast<double>(total) / count;
}

}  // namespace

Ref<GstBuffer> HostFrame::buffer() const {
  return adopt(
      gst_buffer_new_wrapped_full({}, data(), bytes.size(), 0, bytes.size(), nullptr, nullptr));
}

HostFrame frame_of(GstSample* sample) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
  HostFrame frame(info);
  copy_picture({gst_sample_get_buffer(sample), info}, {frame.buffer().get(), info});
  return frame;
}

void require_close(const HostFrame& actual, const HostFrame& expected, int tolerance) {
  compare(actual, expected, [&](int difference, int x, int y) {
    if (std::abs(difference) > tolerance) {
      throw std::runtime_error("The output is " + std::to_string(difference) + " levels off at " +
                               std::to_string(x) + "," + std::to_string(y));
    }
    return 0;
  });
}

double mean_difference(const HostFrame& one, const HostFrame& other) {
  return compare(one, other,
                 [](int difference, int /*x*/, int /*y*/) { return std::abs(difference); });
}

}  // namespace cudavision::bench
