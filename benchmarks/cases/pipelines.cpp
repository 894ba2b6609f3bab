// SPDX-License-Identifier: LGPL-2.1-or-later
// Whole pipelines beside the least that they could cost.
#include <deque>
#include <future>

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/feeder.h"
#include "benchmarks/harness/timing.h"
#include "kernels/bilateral/bilateral.h"

namespace cudavision::bench {
namespace {

constexpr bilateral::Parameters element_defaults{
    .sigma_space = 3, .sigma_color = 25, .sigma_chroma = 25};
constexpr const char* filter = "cudabilateral backend=cuda";
constexpr const char* queue = " ! queue max-size-buffers=4 max-size-bytes=0 max-size-time=0";
constexpr const char* cuda_caps = " ! video/x-raw(memory:CUDAMemory)";

HostFrame stream_frame(const Bench& bench) {
  return bench.scene.frame(GST_VIDEO_FORMAT_NV12, 3840, 2160);
}

HostFrame filtered_on_cpu(HostFrame& input) {
  HostFrame expected(input.info);
  bilateral::filter(Cpu{}, input.image(), expected.image(), element_defaults);
  return expected;
}

double kernels_us(const Bench& bench, const HostFrame& input) {
  return KernelTimer(bench.gpu, input).median_us([&](const Image& from, const Image& to) {
    bilateral::filter(bench.gpu, from, to, element_defaults);
  });
}

double filter_us(const Bench& bench, HostFrame& input, const std::string& after, Source source,
                 Sink sink) {
  Feeder feeder(bench.context, filter + after, input, source, sink);
  const double time = feeder.median_us();
  require_close(feeder.output(), filtered_on_cpu(input), 1);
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
  HostFrame input = stream_frame(bench);
  const double ours = filter_us(bench, input, cuda_caps, Source::cuda_pool, Sink::drops);
  return {ours, "its kernels alone", kernels_us(bench, input)};
}

/// A thread for each pipeline, and one context for all.
Result run_many(const Bench& bench) {
  constexpr int pipelines = 32;
  constexpr int frames_each = 100;
  HostFrame input = bench.scene.frame(GST_VIDEO_FORMAT_NV12, 1920, 1080);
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
  const HostFrame expected = filtered_on_cpu(input);
  for (Feeder& feeder : feeders) {
    require_close(feeder.output(), expected, 1);
  }
  return {ours, "its kernels alone", kernels_us(bench, input)};
}

Result run_system(const Bench& bench) {
  HostFrame input = stream_frame(bench);
  const double ours = filter_us(bench, input, queue, Source::system_pool, Sink::maps);
  return {ours, "pinned upload and download at once", transfer_us(input.info.size, Ways::both)};
}

Result run_foreign(const Bench& bench) {
  HostFrame input = stream_frame(bench);
  const double ours = filter_us(bench, input, queue, Source::pageable, Sink::maps);
  Feeder peer(bench.context,
              std::string("cudaupload") + cuda_caps + queue + " ! cudadownload ! video/x-raw",
              input, Source::pageable, Sink::maps);
  const double peer_us = peer.median_us();
  require_close(peer.output(), input, 0);
  return {ours, "cudaupload ! queue ! cudadownload", peer_us};
}

/// `labelling` follows the mask, and ends in cudalabel's properties.
Result run_count(const Bench& bench, const std::string& labelling) {
  const HostFrame input = bench.scene.frame(GST_VIDEO_FORMAT_GRAY8, 3840, 2160);
  const auto chain = [&](const std::string& backend) {
    return "cudathreshold" + backend + " ! cudamorphology operation=open size=5" + backend +
           labelling + backend;
  };
  Feeder feeder(bench.context, chain(" backend=cuda"), input, Source::system_pool, Sink::drops);
  const double ours = feeder.median_us();
  Feeder on_cpu(bench.context, chain(" backend=cpu"), input, Source::pageable, Sink::drops);
  if (!g_bytes_equal(feeder.table().get(), on_cpu.table().get())) {
    throw std::runtime_error("The regions differ from the CPU's");
  }
  return {ours, "one pinned upload", transfer_us(input.info.size, Ways::up)};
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
