// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/peers/cvcuda.h"

#include <sstream>

namespace cudavision::bench {

CvCuda::CvCuda(const std::string& script) {
  GError* error = nullptr;
  process_.reset(g_subprocess_new(
      GSubprocessFlags(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE), &error,
      "python3", script.c_str(), folder_.file("frame").c_str(), nullptr));
  if (!process_) {
    throw std::runtime_error(adopt(error)->message);
  }
  replies_.reset(g_data_input_stream_new(g_subprocess_get_stdout_pipe(process_.get())));
  read_line();
}

CvCuda::~CvCuda() {
  g_output_stream_close(g_subprocess_get_stdin_pipe(process_.get()), nullptr, nullptr);
  g_subprocess_wait(process_.get(), nullptr, nullptr);
}

std::string CvCuda::read_line() {
  const auto line = adopt(g_data_input_stream_read_line(replies_.get(), nullptr, nullptr, nullptr));
  if (!line) {
    throw std::runtime_error("CV-CUDA's script has ended");
  }
  return line.get();
}

CvCuda::Timed CvCuda::run(const std::string& operation, const HostFrame& input,
                          const std::vector<double>& arguments) {
  const Channel first = input.image().channels[0];
  write_file(folder_.file("frame"), {reinterpret_cast<const char*>(input.bytes.data()),
                                     static_cast<std::size_t>(first.row_stride * first.height)});
  std::ostringstream request;
  request << operation << ' ' << first.width << ' ' << first.height << ' '
          << first.pixel_stride / first.sample.bytes << ' ' << first.sample.bytes;
  for (const double argument : arguments) {
    request << ' ' << argument;
  }
  g_output_stream_printf(g_subprocess_get_stdin_pipe(process_.get()), nullptr, nullptr, nullptr,
                         "%s\n", request.str().c_str());

  const std::string reply = read_line();
  Timed timed;
  if (!(std::istringstream(reply) >> timed.us)) {
    throw std::runtime_error("CV-CUDA " + reply);
  }
  const std::string output = read_file(folder_.file("frame"));
  timed.output.assign(output.begin(), output.end());
  return timed;
}

}  // namespace cudavision::bench
