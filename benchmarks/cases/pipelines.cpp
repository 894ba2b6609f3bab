// SPDX-License-Identifier: LGPL-2.1-or-later
// Whole pipelines beside the least that they could cost.
#include <deque>
#include <future>

#include "benchmarks/harness/element.h"
#include "benchmarks/harness/timing.h"
#include "kernels/bilateral/bilateral.h"

namespace cudavision::bench {
namespace {

constexpr bilateral::Parameters element_defaults{
    .sigma_space = 3, .sigma_color = 25, .sigma_chroma = 25};
constexpr const char* filter = "cudabilateral backend=cuda";
constexpr const char* queue = " ! queue max-size-buffers=4 max-size-bytes=0 max-size-time=0";
constexpr const char* cuda_caps = " ! video/x-raw(memory:CUDAMemory)";

constexpr Video usual{.format = GST_VIDEO_FORMAT_NV12};

/// Sends one more of `frames` through the filter.
void require_filtered(Feeder& feeder, std::span<const HostFrame> frames) {
  const HostFrame& input = frames[feeder.next_index()];
  const HostFrame expected(input.info);
  bilateral::filter(Cpu{}, input.image(), expected.image(), element_defaults);
  require_close(frame_of(feeder.step().get()), expected, 1);
}

Peer kernels_alone(const Bench& bench, const Video& video) {
  return {"its kernels alone", KernelTimer(bench.gpu, bench.scene.frame(video))
                                   .median_us([&](const Image& from, const Image& to) {
                                     bilateral::filter(bench.gpu, from, to, element_defaults);
                                   })};
}

double filter_us(const Bench& bench, const std::string& after, Source source, Sink sink) {
  const std::span frames = bench.scene.clip(usual).frames;
  Feeder feeder(bench.context, filter + after, frames, source, sink);
  const double time = feeder.median_us();
  require_filtered(feeder, frames);
  return time;
}

enum class Ways { up, both };

double transfer_us(std::size_t size, Ways ways) {
  struct Lane {
    Stream stream;
    PinnedBytes host;
    DeviceBytes device;
  };
  const Lane up{make_stream(), allocate_pinned(size), allocate_device(size)};
  const Lane down{make_stream(), allocate_pinned(size), allocate_device(size)};
  return median_wall_us(50, [&](int frames) {
    for (int n = 0; n < frames; ++n) {
      check(
          cudaMemcpyAsync(up.device.get(), up.host.get(), size, cudaMemcpyDefault, up.stream.get()),
          "upload");
      if (ways == Ways::both) {
        check(cudaMemcpyAsync(down.host.get(), down.device.get(), size, cudaMemcpyDefault,
                              down.stream.get()),
              "download");
      }
    }
    check(cudaDeviceSynchronize(), "transfer");
  });
}

Result run_resident(const Bench& bench) {
  return {filter_us(bench, cuda_caps, Source::cuda_pool, Sink::drops),
          {kernels_alone(bench, usual)}};
}

/// A thread for each pipeline, and one context for all.
Result run_many(const Bench& bench) {
  constexpr int pipelines = 32;
  constexpr int frames_each = 100;
  constexpr Video video{GST_VIDEO_FORMAT_NV12, 1920, 1080};
  // Together they hold far more than L2 does.
  const auto input = std::span(bench.scene.clip(video).frames).first(12);
  std::deque<Feeder> feeders;
  for (int n = 0; n < pipelines; ++n) {
    feeders.emplace_back(bench.context, std::string(filter) + cuda_caps, input, Source::cuda_pool,
                         Sink::drops);
  }
  const double ours = median_wall_us(pipelines * frames_each, [&](int frames) {
    std::vector<std::future<void>> batches;
    batches.reserve(pipelines);
    for (Feeder& feeder : feeders) {
      batches.push_back(
          std::async(std::launch::async, &Feeder::push_batch, &feeder, frames / pipelines));
    }
    for (std::future<void>& batch : batches) {
      batch.get();
    }
  });
  for (Feeder& feeder : feeders) {
    require_filtered(feeder, input);
  }
  return {ours, {kernels_alone(bench, video)}};
}

Result run_system(const Bench& bench) {
  return {filter_us(bench, queue, Source::system_pool, Sink::maps),
          {{"pinned upload and download at once", transfer_us(usual.info().size, Ways::both)}}};
}

Result run_foreign(const Bench& bench) {
  const double ours = filter_us(bench, queue, Source::pageable, Sink::maps);
  const std::span frames = bench.scene.clip(usual).frames;
  Feeder peer(bench.context,
              std::string("cudaupload") + cuda_caps + queue + " ! cudadownload ! video/x-raw",
              frames, Source::pageable, Sink::maps);
  const double peer_us = peer.median_us(100);
  const HostFrame& input = frames[peer.next_index()];
  require_close(frame_of(peer.step().get()), input, 0);
  return {ours, {{"cudaupload ! queue ! cudadownload", peer_us}}};
}

/// `labelling` follows the mask, and ends in cudalabel's properties.
Result run_count(const Bench& bench, const std::string& labelling) {
  const std::span frames = bench.scene.clip({}).frames;
  const auto chain = [&](const std::string& backend) {
    return "cudathreshold" + backend + " ! cudamorphology operation=open size=5" + backend +
           labelling + backend;
  };
  Feeder feeder(bench.context, chain(" backend=cuda"), frames, Source::system_pool);
  const double ours = feeder.median_us();
  Feeder on_cpu(bench.context, chain(" backend=cpu"), frames.subspan(feeder.next_index(), 1),
                Source::pageable);
  require_same_output(feeder.step().get(), on_cpu.step().get(), 0);
  return {ours, {{"one pinned upload", transfer_us(frames[0].info.size, Ways::up)}}};
}

void add_cases(std::vector<Case>& cases) {
  cases.push_back({"stream-resident", run_resident});
  cases.push_back({"stream-system", run_system});
  cases.push_back({"stream-foreign", run_foreign});
  cases.push_back({"stream-32", run_many});
  const auto add_count = [&](const char* name, const std::string& labelling) {
    cases.push_back({name, [=](const Bench& bench) { return run_count(bench, labelling); }});
  };
  add_count("stream-count", " ! cudalabel");
  add_count("stream-count-no-items", " ! cudalabel max-items=0");
  add_count("stream-count-queued", queue + std::string(" ! cudalabel max-items=0"));
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
