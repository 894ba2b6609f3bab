// SPDX-License-Identifier: LGPL-2.1-or-later
// Suites register themselves, each from its own files.
#pragma once

#include "tests/check/support/gstcheck.h"

#include <span>

namespace cudavision::test {

struct SuiteTraits {
  bool cuda_only = false;
  bool runs_alone = false;      ///< Nothing else may use the GPU meanwhile.
  bool breaks_context = false;  ///< No suite can run after it, so it runs only when named.
};

/// Define one at namespace scope. Several files may add to one suite; the first gives its traits.
struct SuiteRegistration {
  SuiteRegistration(const char* suite, void (*add)(TCase*), SuiteTraits suite_traits = {});

  static std::span<const SuiteRegistration* const> all();

  const char* name;
  void (*add_tests)(TCase*);
  SuiteTraits traits;
};

}  // namespace cudavision::test
