// SPDX-License-Identifier: LGPL-2.1-or-later
// Results as text, the same in every locale.
#pragma once

#include <gst/gst.h>

#include <cmath>
#include <span>
#include <string>
#include <string_view>

#include "gst/results/table.h"

namespace cudavision {

/// What comes before a frame's rows.
struct FrameStamp {
  guint64 number = 0;
  GstClockTime time = GST_CLOCK_TIME_NONE;  ///< Stream time.
  std::optional<double> utc = {};

  [[nodiscard]] double seconds() const {
    return GST_CLOCK_TIME_IS_VALID(time) ? static_cast<double>(time) / GST_SECOND : NAN;
  }
};

/// Seconds since 1970: by the buffer's Unix, NTP or PTP reference timestamp, or else now.
double utc_of(GstBuffer* buffer);

/// The shortest text that reads back as the same number.
void append_number(std::string& text, double number, Column::Type type, const char* missing);
/// The same, never with an exponent.
void append_utc(std::string& text, double seconds);

void append_json_string(std::string& text, std::string_view value);
/// An object's opening brace, and the stamp's members.
void append_json_start(std::string& text, const FrameStamp& stamp);
/// The columns' names must be as they stand between quotes.
void append_json_item(std::string& text, std::span<const Column> columns,
                      std::span<const double> row);

}  // namespace cudavision
