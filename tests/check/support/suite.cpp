// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/suite.h"

#include <vector>

namespace cudavision::test {
namespace {

std::vector<const SuiteRegistration*>& registrations() {
  static std::vector<const SuiteRegistration*> all;
  return all;
}

}  // namespace

SuiteRegistration::SuiteRegistration(const char* suite, void (*add)(TCase*),
                                     SuiteTraits suite_traits)
    : name(suite), add_tests(add), traits(suite_traits) {
  registrations().push_back(this);
}

std::span<const SuiteRegistration* const> SuiteRegistration::all() { return registrations(); }

}  // namespace cudavision::test
