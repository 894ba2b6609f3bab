// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <string>
#include <string_view>

#include "gst/results/table_builder.h"

namespace cudavision {

struct TableLocation {
  enum class Format { csv, json_lines };

  std::string path;  ///< Empty for no file.
  Format format = Format::csv;

  /// Throws Error unless the name ends in .csv or .jsonl.
  static TableLocation parse(std::string_view path);
};

/// A file of results that holds whole frames at all times. Methods throw Error.
class TableFile {
 public:
  /// Replaces the file. A CSV file keeps these columns, whatever later frames have.
  TableFile(TableLocation location, std::vector<Column> columns);

  /// Names the columns of later frames. Returns whether the file has room for all of them.
  bool set_columns(std::span<const Column> columns);

  void write(guint64 frame, GstClockTime time, const Results& results);

 private:
  struct Descriptor {
    explicit Descriptor(int opened) : number(opened) {}
    ~Descriptor();
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    const int number;
  };

  void take_over();
  void add_csv_rows(guint64 frame, double time, const Results& results);
  void add_json_line(guint64 frame, double time, const Results& results);
  void write_text();
  [[noreturn]] void fail(const char* reason) const;

  TableLocation location_;
  std::vector<Column> header_;
  std::vector<std::optional<std::size_t>> sources_;  ///< Where frames have the header's columns.
  Descriptor file_;
  std::size_t whole_size_ = 0;
  std::string text_;
};

}  // namespace cudavision
