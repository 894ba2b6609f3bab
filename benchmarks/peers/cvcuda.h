// SPDX-License-Identifier: LGPL-2.1-or-later
// CV-CUDA's wheel has no headers, so a Python process times it: cvcuda_peer.py.
#pragma once

#include <gio/gio.h>

#include <memory>
#include <string>

#include "benchmarks/harness/files.h"
#include "benchmarks/harness/host_frame.h"

namespace cudavision::bench {

class CvCuda {
 public:
  struct Timed {
    double us = 0;
    std::vector<std::uint8_t> output;
  };

  /// Throws if the script cannot start or lacks a module.
  explicit CvCuda(const std::string& script);
  ~CvCuda();
  CvCuda(const CvCuda&) = delete;
  CvCuda& operator=(const CvCuda&) = delete;

  /// Times one of the script's operations on the first plane of a frame, as KernelTimer does.
  Timed run(const std::string& operation, const HostFrame& input,
            const std::vector<double>& arguments = {});

 private:
  template <class T>
  using Object = std::unique_ptr<T, ReleaseWith<g_object_unref>>;

  std::string read_line();

  TemporaryFolder folder_;
  Object<GSubprocess> process_;
  Object<GDataInputStream> replies_;
};

}  // namespace cudavision::bench
