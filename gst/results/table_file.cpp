// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/table_file.h"

#include <unordered_map>
#include <utility>

#include "gst/results/old_rows.h"
#include "gst/util/read_file.h"

namespace cudavision {
namespace {

std::string names_of(const std::vector<Column>& columns) {
  std::string names;
  for (const Column& column : columns) {
    names.append(names.empty() ? "" : ",").append(column.name);
  }
  return names;
}

void require_columns(const LineFile& file, const std::string& old, const std::string& wanted) {
  constexpr std::size_t longest = 200;
  if (old != wanted) {
    file.fail("its columns differ, so nothing can be appended. It has " + excerpt(old, longest) +
              ", and the results have " + excerpt(wanted, longest));
  }
}

}  // namespace

TableLocation TableLocation::parse(std::string_view path) {
  const auto lower = adopt(g_ascii_strdown(path.data(), static_cast<gssize>(path.size())));
  const bool csv = g_str_has_suffix(lower.get(), ".csv");
  if (!csv && !g_str_has_suffix(lower.get(), ".jsonl")) {
    throw Error(Error::Kind::settings,
                '"' + std::string(path) + "\" does not end in .csv or .jsonl");
  }
  return {std::string(path), csv ? Format::csv : Format::json_lines};
}

TableFile::TableFile(TableLocation location, FileColumns columns, OldRows old_rows, Warn warn)
    : location_(std::move(location)),
      columns_(std::move(columns)),
      old_rows_(old_rows),
      warn_(std::move(warn)),
      file_(std::make_unique<LineFile>(location_.path)) {
  set_columns(columns_);
  if (file_->size() == 0) {
    begin();
  } else if (old_rows == OldRows::keep) {
    check_old_rows(*file_);
  }
}

std::string TableFile::header() const {
  return "frame,time," + names_of(columns_.of_table) + (columns_.has_utc ? ",utc" : "");
}

std::string TableFile::check_old_rows(const LineFile& file) const {
  if (file.size() == 0) {
    return "\n";
  }
  if (is_csv()) {
    const std::string wanted = header();
    const CsvHeader old(file, wanted.size());
    if (old.line_break.empty() && wanted.starts_with(old.names)) {
      return "\n";
    }
    require_columns(file, old.names, wanted);
    return old.line_break;
  }
  constexpr std::string_view opening = "{\"frame\":";
  const std::string start(without_byte_order_mark(file.read(0, 2 * opening.size())));
  if (!opening.starts_with(start.substr(0, opening.size()))) {
    file.fail("it does not hold results, so nothing can be appended");
  }
  const std::string wanted = names_of(columns_.of_table);
  require_columns(file,
                  names_in_last_item(file).value_or(wanted) +
                      (last_line_has_utc(file).value_or(columns_.has_utc) ? ",utc" : ""),
                  wanted + (columns_.has_utc ? ",utc" : ""));
  return "\n";
}

bool TableFile::set_columns(const FileColumns& columns) {
  if (!is_csv()) {
    columns_ = columns;
    return true;
  }
  std::unordered_map<std::string_view, std::size_t> unplaced;
  for (std::size_t c = 0; c < columns.of_table.size(); ++c) {
    unplaced.emplace(columns.of_table[c].name, c);
  }
  sources_.clear();
  for (const Column& column : columns_.of_table) {
    const auto found = unplaced.extract(column.name);
    sources_.push_back(found ? std::optional(found.mapped()) : std::nullopt);
  }
  return unplaced.empty() && (columns_.has_utc || !columns.has_utc);
}

void TableFile::begin() {
  follow_name();
  if (std::exchange(old_rows_, OldRows::keep) == OldRows::replace) {
    file_->cut(0);
  }
  if (!size_ || (*size_ != file_->size() && !file_->is_device())) {
    resume();
  }
}

/// After a rotation by renaming, rows go to a new file of the old name.
void TableFile::follow_name() {
  if (!file_->has_lost_its_name()) {
    return;
  }
  try {
    file_ = std::make_unique<LineFile>(location_.path);
    size_.reset();
  } catch (const Error&) {
    // Its folder may have been renamed, which loses nothing.
    if (file_->is_deleted()) {
      throw;
    }
  }
}

void TableFile::resume() {
  line_break_ = check_old_rows(*file_);
  const off_t size = file_->size();
  if (const off_t whole = file_->line_start_before(size); whole < size) {
    if (!is_csv() && size - whole > 2 && file_->read(size - 2, 2) == "]}") {
      file_->add(line_break_);
    } else {
      warn_("The last line of \"" + path() +
            "\" has no end, and is dropped as torn: " + excerpt(file_->read(whole, 201), 200));
      file_->cut(whole);
    }
  }
  if (is_csv() && file_->size() == 0) {
    file_->add(header() + line_break_);
  }
  size_ = file_->size();
}

void TableFile::write(const FrameStamp& stamp, const Results& results) {
  begin();
  text_.clear();
  if (is_csv()) {
    add_csv_rows(stamp, results);
  } else {
    add_json_line(stamp, results);
  }
  if (text_.empty()) {
    return;
  }
  off_t start = file_->add(text_);
  // It was emptied at the last moment.
  while (start == 0 && is_csv() && !file_->is_device()) {
    file_->cut(0);
    resume();
    start = file_->add(text_);
  }
  size_ = start + static_cast<off_t>(text_.size());
}

void TableFile::add_csv_rows(const FrameStamp& stamp, const Results& results) {
  std::string start = std::to_string(stamp.number) + ',';
  append_number(start, stamp.seconds(), Column::Type::real, "");
  std::string end = columns_.has_utc ? "," : "";
  if (columns_.has_utc && stamp.utc) {
    append_utc(end, *stamp.utc);
  }
  end += line_break_;
  for (std::size_t r = 0; r < results.row_count(); ++r) {
    const std::span<const double> row = results.row(r);
    text_ += start;
    for (std::size_t c = 0; c < sources_.size(); ++c) {
      const std::optional<std::size_t> source = sources_[c];
      text_ += ',';
      append_number(text_, source ? row[*source] : NAN, columns_.of_table[c].type, "");
    }
    text_ += end;
  }
}

void TableFile::add_json_line(const FrameStamp& stamp, const Results& results) {
  append_json_start(text_, stamp);
  text_ += ",\"items\":[";
  for (std::size_t r = 0; r < results.row_count(); ++r) {
    append_json_item(text_.append(r == 0 ? "" : ","), results.columns(), results.row(r));
  }
  text_ += "]}\n";
}

}  // namespace cudavision
