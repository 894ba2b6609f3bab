// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/harness/report.h"

#include <algorithm>
#include <cstdio>

#include "benchmarks/harness/files.h"
#include "kernels/core/cuda.h"

namespace cudavision::bench {
namespace {

std::string gpu_name() {
  int device = 0;
  cudaDeviceProp properties{};
  check(cudaGetDevice(&device), "query the GPU");
  check(cudaGetDeviceProperties(&properties, device), "query the GPU");
  return properties.name;
}

std::string formatted(const char* format, auto... values) {
  return adopt(g_strdup_printf(format, values...)).get();
}

}  // namespace

Report::Report(std::string json_path, bool has_photos)
    : json_path_(std::move(json_path)),
      gpu_(gpu_name()),
      setup_(formatted("CUDA %d.%d, %s and %s", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10,
                       adopt(gst_version_string()).get(),
                       has_photos ? "tiled photographs" : "a generated picture")) {
  std::printf("%s, %s\n\n", gpu_.c_str(), setup_.c_str());
  std::printf("| case | ours, us | fastest peer | peer, us | ratio |\n|---|--:|---|--:|--:|\n");
}

void Report::add(const std::string& name, const Result& result) {
  const Peer fastest = std::ranges::min(result.peers, {}, &Peer::us);
  std::printf("| %s | %.1f | %s | %.1f | %.2f |\n", name.c_str(), result.ours_us,
              fastest.name.c_str(), fastest.us, fastest.us / result.ours_us);
  std::fflush(stdout);

  std::string peers;
  for (const Peer& peer : result.peers) {
    peers += formatted(R"(%s{"name": "%s", "us": %.2f})", peers.empty() ? "" : ", ",
                       peer.name.c_str(), peer.us);
  }
  const Peer& first = result.peers.front();
  rows_ += formatted(R"(%s  {"case": "%s", "ours_us": %.2f, "peer": "%s", "peer_us": %.2f, )"
                     R"("peers": [%s], "gpu": "%s", "setup": "%s"})",
                     rows_.empty() ? "" : ",\n", name.c_str(), result.ours_us, first.name.c_str(),
                     first.us, peers.c_str(), gpu_.c_str(), setup_.c_str());
  if (!json_path_.empty()) {
    write_file(json_path_, "[\n" + rows_ + "\n]\n");
  }
}

}  // namespace cudavision::bench
