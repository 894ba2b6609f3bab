// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/util/upstream.h"

#include <algorithm>

namespace cudavision {
namespace {

std::vector<Ref<GstPad>> internal_links(GstPad* pad) {
  std::vector<Ref<GstPad>> links;
  if (GstIterator* iterator = gst_pad_iterate_internal_links(pad)) {
    gst_iterator_foreach(
        iterator,
        [](const GValue* link, gpointer found) {
          static_cast<decltype(links)*>(found)->emplace_back(GST_PAD(g_value_dup_object(link)));
        },
        &links);
    gst_iterator_free(iterator);
  }
  return links;
}

}  // namespace

std::vector<UpstreamStep> steps_upstream(GstPad* sink_pad, GType boundary) {
  std::vector<UpstreamStep> steps;
  std::vector<Ref<GstPad>> reached;
  reached.push_back(share(sink_pad));
  for (std::size_t n = 0; n < reached.size(); ++n) {
    const auto src_pad = adopt(gst_pad_get_peer(reached[n].get()));
    // The inner side of a ghost pad has no element.
    const auto element = adopt(src_pad ? gst_pad_get_parent_element(src_pad.get()) : nullptr);
    if (!src_pad || G_TYPE_CHECK_INSTANCE_TYPE(element.get(), boundary)) {
      continue;
    }
    for (Ref<GstPad>& link : internal_links(src_pad.get())) {
      if (element && !GST_IS_BIN(element.get())) {
        steps.push_back({share(element.get()), share(link.get()), share(src_pad.get())});
      }
      if (std::ranges::find(reached, link) == reached.end()) {
        reached.push_back(std::move(link));
      }
    }
  }
  return steps;
}

bool is_set(GstElement* element, const char* property) {
  GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), property);
  if (spec == nullptr || (spec->flags & G_PARAM_READABLE) == 0) {
    return false;
  }
  GValue value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(element), property, g_value_init(&value, spec->value_type));
  const bool is_default = g_param_value_defaults(spec, &value);
  g_value_unset(&value);
  return !is_default;
}

}  // namespace cudavision
