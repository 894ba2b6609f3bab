// SPDX-License-Identifier: LGPL-2.1-or-later
// What the shared suites need to know of each element. Each has its own descriptor.cpp.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace cudavision::test {

class LargeFrames;

/// Where an element belongs in a chain of all of them, so that each has something to do.
enum class Stage { picture, picture_analysis, mask, mask_analysis, box_analysis, overlay };

/// Limits for the property fuzzer, by the property's name.
struct FuzzLimits {
  /// For numbers that decide the work, or that a frame can make an error of.
  std::map<std::string, std::pair<int, int>> ranges{};
  /// All that a string or an enum is set to. Some should be malformed. A string that is not here
  /// keeps its value.
  std::map<std::string, std::vector<const char*>> values{};
};

/// Settings are written as in gst-launch-1.0.
struct ElementDescriptor {
  std::string factory;
  Stage stage = Stage::picture;
  /// Each gets the common tests. They suit frames of any size, keep its format, add no delay, and
  /// give an analyser rows on random_clip().
  std::vector<std::string> usual{""};
  /// Little work for a 16x12 frame, and yet rows in a table. For the endurance suite.
  std::string light{};
  /// Whether the usual settings make a frame's result depend on earlier frames.
  bool keeps_state = false;
  /// An analyser that does not finds nothing in a clip alone, and leaves its frames where they are.
  bool reads_picture = true;
  /// Whether the usual settings move it, and with it alpha and regions.
  bool moves_picture = false;
  int tolerance = 0;           ///< How many levels the back ends' pictures may differ by.
  double table_tolerance = 0;  ///< The same for the cells of their tables.
  /// Checks the element on frames of one of the largest shapes.
  void (*large)(LargeFrames& frames) = nullptr;
  FuzzLimits fuzz{};

  [[nodiscard]] bool is_analyser() const;
  [[nodiscard]] bool finds_rows() const { return reads_picture && is_analyser(); }
};

/// Define one at namespace scope.
struct ElementRegistration {
  explicit ElementRegistration(ElementDescriptor descriptor);
};

/// By stage, and then by name.
const std::vector<ElementDescriptor>& descriptors();
/// Fails if there is none.
const ElementDescriptor& descriptor_of(const std::string& factory);

/// An element with one of its usual settings.
struct ElementUnderTest {
  const ElementDescriptor* descriptor;
  std::string description;
};
const std::vector<ElementUnderTest>& elements_under_test();

/// Adds a test that runs once for each of those, with its index in `__i__`.
#define ADD_TEST_FOR_EACH_ELEMENT(tests, test) \
  tcase_add_loop_test(tests, test, 0, elements_under_test().size())

/// The names of all the plugin's factories, sorted.
std::vector<std::string> factories_of_the_plugin();

}  // namespace cudavision::test
