// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/text.h"

#include <charconv>

#include "gst/util/ref.h"

namespace cudavision {
namespace {

void append_real(std::string& text, std::string_view digits) {
  text += digits;
  // So that readers give the whole column one type.
  if (digits.find_first_of(".e") == std::string_view::npos) {
    text += ".0";
  }
}

/// What such a clock reads at the start of 1970, in seconds.
std::optional<gint64> reading_at_epoch(const GstCaps* clock) {
  // PTP counts leap seconds, of which there have been 37 since 2017.
  constexpr std::pair<const char*, gint64> clocks[] = {
      {"timestamp/x-unix", 0}, {"timestamp/x-ntp", 2'208'988'800}, {"timestamp/x-ptp", 37}};
  for (const auto& [name, reading] : clocks) {
    if (gst_caps_get_size(clock) > 0 &&
        gst_structure_has_name(gst_caps_get_structure(clock, 0), name)) {
      return reading;
    }
  }
  return std::nullopt;
}

}  // namespace

double utc_of(GstBuffer* buffer) {
  gint64 microseconds = g_get_real_time();
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(buffer, &state,
                                                          GST_REFERENCE_TIMESTAMP_META_API_TYPE)) {
    const auto* stamp = reinterpret_cast<GstReferenceTimestampMeta*>(meta);
    const std::optional<gint64> epoch = reading_at_epoch(stamp->reference);
    if (epoch && GST_CLOCK_TIME_IS_VALID(stamp->timestamp)) {
      microseconds =
          static_cast<gint64>((stamp->timestamp + 500) / GST_USECOND) - *epoch * G_USEC_PER_SEC;
      break;
    }
  }
  return static_cast<double>(microseconds) / G_USEC_PER_SEC;
}

void append_number(std::string& text, double number, Column::Type type, const char* missing) {
  char digits[32];
  if (!std::isfinite(number)) {
    text += missing;
  } else if (type == Column::Type::integer) {
    text.append(digits, std::to_chars(digits, std::end(digits), static_cast<gint64>(number)).ptr);
  } else {
    append_real(text, {digits, std::to_chars(digits, std::end(digits), number).ptr});
  }
}

void append_utc(std::string& text, double seconds) {
  char digits[32];
  append_real(
      text,
      {digits, std::to_chars(digits, std::end(digits), seconds, std::chars_format::fixed).ptr});
}

void append_json_string(std::string& text, std::string_view value) {
  const auto valid = adopt(g_utf8_make_valid(value.data(), static_cast<gssize>(value.size())));
  text += '"';
  for (const char character : std::string_view(valid.get())) {
    if (g_ascii_iscntrl(character)) {
      text += adopt(g_strdup_printf("\\u%04x", character)).get();
    } else {
      text.append(character == '"' || character == '\\' ? "\\" : "") += character;
    }
  }
  text += '"';
}

void append_json_start(std::string& text, const FrameStamp& stamp) {
  text += "{\"frame\":" + std::to_string(stamp.number) + ",\"time\":";
  append_number(text, stamp.seconds(), Column::Type::real, "null");
  if (stamp.utc) {
    append_utc(text += ",\"utc\":", *stamp.utc);
  }
}

void append_json_item(std::string& text, std::span<const Column> columns,
                      std::span<const double> row) {
  text += '{';
  for (std::size_t c = 0; c < columns.size(); ++c) {
    text.append(c == 0 ? "\"" : ",\"").append(columns[c].name).append("\":");
    append_number(text, row[c], columns[c].type, "null");
  }
  text += '}';
}

}  // namespace cudavision
