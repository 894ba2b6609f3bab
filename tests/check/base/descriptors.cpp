// SPDX-License-Identifier: LGPL-2.1-or-later
// The shared suites reach every element of the plugin.
#include "tests/check/support/descriptor.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/suite.h"

namespace cudavision::test {
namespace {

GST_START_TEST(each_factory_has_one_whole_descriptor) {
  std::vector<std::string> factories = factories_of_the_plugin();
  // It puts out text, and has the suite result-stream instead.
  std::erase(factories, "cudaresults");
  for (const std::string& factory : factories) {
    const ElementDescriptor& descriptor = descriptor_of(factory);
    fail_if(descriptor.usual.empty(), "%s has no usual settings", factory.c_str());
    fail_if(descriptor.large == nullptr, "%s has no check of large frames", factory.c_str());
  }
  fail_unless_equals_int(descriptors().size(), factories.size());
}
GST_END_TEST

GST_START_TEST(fuzz_limits_name_properties_that_exist) {
  for (const ElementDescriptor& descriptor : descriptors()) {
    const Pipeline pipeline(descriptor.factory + " name=filter");
    const auto expect_properties = [&](const auto& limits) {
      for (const auto& limit : limits) {
        fail_unless(g_object_class_find_property(G_OBJECT_GET_CLASS(pipeline.element("filter")),
                                                 limit.first.c_str()) != nullptr,
                    "%s has no property %s", descriptor.factory.c_str(), limit.first.c_str());
      }
    };
    expect_properties(descriptor.fuzz.ranges);
    expect_properties(descriptor.fuzz.values);
  }
}
GST_END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, each_factory_has_one_whole_descriptor);
  tcase_add_test(tests, fuzz_limits_name_properties_that_exist);
}

const SuiteRegistration registration("descriptors", add_tests);

}  // namespace
}  // namespace cudavision::test
