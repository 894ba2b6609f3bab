// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "gst/util/ref.h"

namespace cudavision::bench {

inline std::string read_file(const std::string& path) {
  gchar* contents = nullptr;
  gsize size = 0;
  GError* error = nullptr;
  if (!g_file_get_contents(path.c_str(), &contents, &size, &error)) {
    throw std::runtime_error(adopt(error)->message);
  }
  return {adopt(contents).get(), size};
}

inline void write_file(const std::string& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush)) {
    throw std::runtime_error("Could not write " + path + ": " + g_strerror(errno));
  }
}

/// A new folder, removed with what it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    GError* error = nullptr;
    const auto path = adopt(g_dir_make_tmp("cudavision-XXXXXX", &error));
    if (!path) {
      throw std::runtime_error(adopt(error)->message);
    }
    path_ = path.get();
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] std::string file(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace cudavision::bench
