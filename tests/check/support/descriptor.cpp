// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/descriptor.h"

#include <algorithm>
#include <tuple>

#include "gst/util/ref.h"
#include "tests/check/support/gstcheck.h"

namespace cudavision::test {
namespace {

std::vector<ElementDescriptor>& registered() {
  static std::vector<ElementDescriptor> all;
  return all;
}

}  // namespace

bool ElementDescriptor::is_analyser() const {
  const auto element =
      adopt(GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make(factory.c_str(), nullptr))));
  return g_object_class_find_property(G_OBJECT_GET_CLASS(element.get()), "max-items") != nullptr;
}

ElementRegistration::ElementRegistration(ElementDescriptor descriptor) {
  const auto key = [](const ElementDescriptor& each) { return std::tie(each.stage, each.factory); };
  const auto next = std::ranges::upper_bound(registered(), key(descriptor), {}, key);
  registered().insert(next, std::move(descriptor));
}

const std::vector<ElementDescriptor>& descriptors() { return registered(); }

const ElementDescriptor& descriptor_of(const std::string& factory) {
  const auto found = std::ranges::find(descriptors(), factory, &ElementDescriptor::factory);
  fail_if(found == descriptors().end(), "%s has no descriptor.cpp in tests/check/elements",
          factory.c_str());
  return *found;
}

const std::vector<ElementUnderTest>& elements_under_test() {
  static const std::vector<ElementUnderTest> all = [] {
    std::vector<ElementUnderTest> elements;
    for (const ElementDescriptor& descriptor : descriptors()) {
      for (const std::string& settings : descriptor.usual) {
        elements.push_back({&descriptor, descriptor.factory + " " + settings});
      }
    }
    return elements;
  }();
  return all;
}

std::vector<std::string> factories_of_the_plugin() {
  GList* features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "cudavision");
  std::vector<std::string> names;
  for (const GList* link = features; link != nullptr; link = link->next) {
    if (GST_IS_ELEMENT_FACTORY(link->data)) {
      names.emplace_back(GST_OBJECT_NAME(link->data));
    }
  }
  gst_plugin_feature_list_free(features);
  std::ranges::sort(names);
  return names;
}

}  // namespace cudavision::test
