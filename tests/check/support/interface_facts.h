// SPDX-License-Identifier: LGPL-2.1-or-later
// What an application can see of an element, as text.
#pragma once

#include <map>
#include <string>

namespace cudavision::test {

/// A name, such as "property radius", and a value of words between spaces.
using Facts = std::map<std::string, std::string>;

/// Type, properties, signals and pad templates.
Facts facts_of_element(const std::string& factory);

/// The result structure, metas and files of the analyser at the head of a chain. They are those of
/// the first row of the second frame, with 0 for any integer and 0.0 for any real number.
Facts facts_of_results(const std::string& chain);

}  // namespace cudavision::test
