// SPDX-License-Identifier: LGPL-2.1-or-later
// Files that people name, and the text in them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "gst/util/ref.h"
#include "kernels/core/error.h"

namespace cudavision {

/// In words that can follow a colon.
inline Error unreadable(const std::string& path, const std::string& cause) {
  return {Error::Kind::settings, "could not read \"" + path + "\": " + cause};
}

/// The bytes of a file that a property names. Throws unreadable().
inline std::string read_file(const std::string& path, std::uintmax_t most_mib) {
  // Opening a pipe would wait for a writer.
  std::error_code code;
  if (!std::filesystem::is_regular_file(path, code)) {
    throw unreadable(path, code ? code.message() : "it is not a regular file");
  }
  if (std::filesystem::file_size(path, code) > most_mib << 20) {
    throw unreadable(path, "it is larger than " + std::to_string(most_mib) + " MiB");
  }
  char* bytes = nullptr;
  gsize size = 0;
  if (GError* error = nullptr; !g_file_get_contents(path.c_str(), &bytes, &size, &error)) {
    throw unreadable(path, adopt(error)->message);
  }
  return {adopt(bytes).get(), size};
}

inline std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

/// The start of a text that may be long, in quotes, for a message.
inline std::string excerpt(std::string_view text, std::size_t longest = 60) {
  return '"' + std::string(text.substr(0, longest)) + (text.size() > longest ? "...\"" : "\"");
}

}  // namespace cudavision
