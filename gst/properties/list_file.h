// SPDX-License-Identifier: LGPL-2.1-or-later
// `@FILE` in place of a list: an item on each line, as a spreadsheet or an editor saves it.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace cudavision {

/// One that is not empty.
struct ListLine {
  int number;
  std::string_view text;
};

/// How a list is written.
struct ListForm {
  /// Gives the list as it would be typed. Throws Error.
  using FileReader = std::string (*)(std::span<const ListLine> lines, std::string_view shown);

  /// Items of numbers. `shown` names them, as in "x,y;...", and a header line may give their order.
  static std::string numbers(std::span<const ListLine> lines, std::string_view shown);
  /// The corners of a polygon on each line, or one polygon with a corner on each.
  static std::string polygons(std::span<const ListLine> lines, std::string_view shown);
  /// One item, whose numbers may be on any number of lines.
  static std::string one_item(std::span<const ListLine> lines, std::string_view shown);
  /// Rows of 0 and 1.
  static std::string grid(std::span<const ListLine> lines, std::string_view shown);
  /// Comparisons.
  static std::string conditions(std::span<const ListLine> lines, std::string_view shown);

  constexpr ListForm(const char* form, FileReader reader = numbers) : shown(form), read(reader) {}

  const char* shown;  ///< For messages. Null for a string that is not a list.
  FileReader read;
};

bool names_list_file(std::string_view text);

/// The list that the content of a file stands for. Throws Error.
std::string list_in(std::string_view content, const ListForm& form);

/// The same for a text that names_list_file(). The Error's words can follow a colon.
std::string read_list_file(std::string_view text, const ListForm& form);

}  // namespace cudavision
