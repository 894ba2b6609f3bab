// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace cudavision {

/// A file that has one writer, who adds whole lines or nothing. Methods throw Error.
class LineFile {
 public:
  /// Makes the file if there is none, and leaves one that exists as it is.
  explicit LineFile(std::string path);
  ~LineFile();
  LineFile(const LineFile&) = delete;
  LineFile& operator=(const LineFile&) = delete;

  /// Always 0 for a device.
  [[nodiscard]] off_t size() const;
  /// Whether it has been renamed, replaced or deleted.
  [[nodiscard]] bool has_lost_its_name() const;
  [[nodiscard]] bool is_deleted() const;
  [[nodiscard]] bool is_device() const { return is_device_; }

  /// Fewer bytes if the file ends before.
  [[nodiscard]] std::string read(off_t start, std::size_t count) const;
  /// The position after the last line break before `end`, or 0.
  [[nodiscard]] off_t line_start_before(off_t end) const;

  void cut(off_t size);
  /// Returns where the text starts.
  off_t add(std::string_view text);

  [[noreturn]] void fail(const std::string& reason) const;

 private:
  std::string path_;
  int descriptor_ = -1;
  bool is_device_ = false;
};

}  // namespace cudavision
