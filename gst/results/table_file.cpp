// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/table_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "kernels/core/error.h"

namespace cudavision {
namespace {

/// The shortest text that reads back as the same number, whatever the locale.
void append_number(std::string& text, double number, Column::Type type, const char* missing) {
  if (!std::isfinite(number)) {
    text += missing;
    return;
  }
  char digits[32];
  char* end = type == Column::Type::integer
                  ? std::to_chars(digits, std::end(digits), static_cast<gint64>(number)).ptr
                  : std::to_chars(digits, std::end(digits), number).ptr;
  text.append(digits, end);
  // So that readers give the whole column one type.
  if (type == Column::Type::real &&
      std::string_view(digits, end).find_first_of(".e") == std::string_view::npos) {
    text += ".0";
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

TableFile::Descriptor::~Descriptor() {
  if (number >= 0) {
    close(number);
  }
}

TableFile::TableFile(TableLocation location, std::vector<Column> columns)
    : location_(std::move(location)),
      header_(std::move(columns)),
      // Without O_NONBLOCK, a pipe that nobody reads would hang the change of state.
      file_(open(location_.path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666)) {
  take_over();
  set_columns(header_);
  if (location_.format == TableLocation::Format::csv) {
    text_ = "frame,time";
    for (const Column& column : header_) {
      text_ += ',' + column.name;
    }
    text_ += '\n';
    write_text();
  }
}

void TableFile::take_over() {
  // A reader that stalls would hang the pipeline, and one that leaves would raise SIGPIPE.
  constexpr const char* no_pipes = "it is a pipe, not a file";
  struct stat status{};
  // Appending keeps the rows together if a failed write has been cut off.
  if (file_.number < 0 || fcntl(file_.number, F_SETFL, O_APPEND) != 0 ||
      fstat(file_.number, &status) != 0) {
    fail(errno == ENXIO ? no_pipes : g_strerror(errno));
  }
  if (S_ISFIFO(status.st_mode)) {
    fail(no_pipes);
  }
  if (S_ISREG(status.st_mode)) {
    if (flock(file_.number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      fail("another element is writing it");
    }
    if (ftruncate(file_.number, 0) != 0) {
      fail(g_strerror(errno));
    }
  }
}

bool TableFile::set_columns(std::span<const Column> columns) {
  if (location_.format != TableLocation::Format::csv) {
    return true;
  }
  std::unordered_map<std::string_view, std::size_t> unplaced;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    unplaced.emplace(columns[c].name, c);
  }
  sources_.clear();
  for (const Column& column : header_) {
    const auto found = unplaced.extract(column.name);
    sources_.push_back(found ? std::optional(found.mapped()) : std::nullopt);
  }
  return unplaced.empty();
}

void TableFile::write(guint64 frame, GstClockTime time, const Results& results) {
  const double seconds =
      GST_CLOCK_TIME_IS_VALID(time) ? static_cast<double>(time) / GST_SECOND : NAN;
  text_.clear();
  if (location_.format == TableLocation::Format::csv) {
    add_csv_rows(frame, seconds, results);
  } else {
    add_json_line(frame, seconds, results);
  }
  write_text();
}

void TableFile::add_csv_rows(guint64 frame, double time, const Results& results) {
  std::string start = std::to_string(frame) + ',';
  append_number(start, time, Column::Type::real, "");
  for (std::size_t r = 0; r < results.row_count(); ++r) {
    const std::span<const double> row = results.row(r);
    text_ += start;
    for (std::size_t c = 0; c < header_.size(); ++c) {
      const std::optional<std::size_t> source = sources_[c];
      text_ += ',';
      append_number(text_, source ? row[*source] : NAN, header_[c].type, "");
    }
    text_ += '\n';
  }
}

void TableFile::add_json_line(guint64 frame, double time, const Results& results) {
  text_ += "{\"frame\":" + std::to_string(frame) + ",\"time\":";
  append_number(text_, time, Column::Type::real, "null");
  text_ += ",\"items\":[";
  const std::span<const Column> columns = results.columns();
  for (std::size_t r = 0; r < results.row_count(); ++r) {
    text_ += r == 0 ? "{" : ",{";
    for (std::size_t c = 0; c < columns.size(); ++c) {
      text_.append(c == 0 ? "\"" : ",\"").append(columns[c].name).append("\":");
      append_number(text_, results.row(r)[c], columns[c].type, "null");
    }
    text_ += '}';
  }
  text_ += "]}\n";
}

void TableFile::write_text() {
  for (std::string_view rest = text_; !rest.empty();) {
    const ssize_t written = ::write(file_.number, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(written);
    } else if (const int cause = errno; cause != EINTR) {
      // Half a row would read as a wrong value. A device cannot be cut.
      std::ignore = ftruncate(file_.number, static_cast<off_t>(whole_size_));
      fail(g_strerror(cause));
    }
  }
  whole_size_ += text_.size();
}

void TableFile::fail(const char* reason) const {
  throw Error(Error::Kind::file,
              "Could not write the results to \"" + location_.path + "\": " + reason);
}

}  // namespace cudavision
