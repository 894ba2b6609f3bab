// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "gst/results/line_file.h"
#include "gst/results/table_builder.h"
#include "gst/results/text.h"

namespace cudavision {

struct TableLocation {
  enum class Format { csv, json_lines };

  std::string path;  ///< Empty for no file.
  Format format = Format::csv;

  /// Throws Error unless the name ends in .csv or .jsonl.
  static TableLocation parse(std::string_view path);
};

struct FileColumns {
  std::vector<Column> of_table;
  bool has_utc = false;
};

/// A file of results that holds a header and whole rows at all times, also when another program
/// empties or renames it. Methods throw Error.
class TableFile {
 public:
  enum class OldRows { replace, keep };
  using Warn = std::function<void(const std::string&)>;

  /// The path is absolute. An old file stays as it is until begin(). A CSV file keeps these
  /// columns, whatever later frames have.
  TableFile(TableLocation location, FileColumns columns, OldRows old_rows, Warn warn);

  [[nodiscard]] const std::string& path() const { return location_.path; }
  [[nodiscard]] bool has_begun() const { return size_.has_value(); }

  /// Names the columns of later frames. Returns whether the file has room for all of them.
  bool set_columns(const FileColumns& columns);

  /// Makes the file ready for rows, if it is not.
  void begin();
  void write(const FrameStamp& stamp, const Results& results);

 private:
  [[nodiscard]] bool is_csv() const { return location_.format == TableLocation::Format::csv; }
  /// With no line break.
  [[nodiscard]] std::string header() const;
  /// Returns the line break that the file uses.
  std::string check_old_rows(const LineFile& file) const;
  void follow_name();
  void resume();
  void add_csv_rows(const FrameStamp& stamp, const Results& results);
  void add_json_line(const FrameStamp& stamp, const Results& results);

  TableLocation location_;
  FileColumns columns_;
  OldRows old_rows_;
  Warn warn_;
  std::vector<std::optional<std::size_t>> sources_;  ///< Where frames have the header's columns.
  std::unique_ptr<LineFile> file_;
  std::optional<off_t> size_;  ///< After the last write, if there was one.
  std::string line_break_ = "\n";
  std::string text_;
};

}  // namespace cudavision
