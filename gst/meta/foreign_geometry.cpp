// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/meta/foreign_geometry.h"

#include <gst/video/video.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "gst/results/results_meta.h"
#include "gst/results/view.h"
#include "gst/util/ref.h"
#include "gst/util/upstream.h"

namespace cudavision {
namespace {

/// In the results meta: how many tables it had. An application may add more, of the moved picture.
constexpr const char* witnessed_field = "witnessed";

struct WitnessMeta {
  GstMeta meta;
  Size picture;
};

GType api_type() {
  static const char* tags[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                               GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
  static const GType type = gst_meta_api_type_register("GstCudaVisionWitnessMetaAPI", tags);
  return type;
}

WitnessMeta* witness_on(GstBuffer* buffer) {
  return reinterpret_cast<WitnessMeta*>(gst_buffer_get_meta(buffer, api_type()));
}

/// Whether a scaler between these has no cause to add a border of a pixel or more.
bool same_shape(const GstVideoInfo& input, const GstVideoInfo& output) {
  const auto aspect = [](const GstVideoInfo& info) {
    return std::abs(1.0 * info.width * info.par_n / info.par_d / info.height);
  };
  return std::abs(aspect(input) / aspect(output) - 1) * std::max(output.width, output.height) < 2;
}

void set_witness(GstBuffer* buffer, Size picture);

gboolean transform_witness(GstBuffer* to, GstMeta* meta, GstBuffer* /*from*/, GQuark type,
                           gpointer data) {
  const Size picture = reinterpret_cast<WitnessMeta*>(meta)->picture;
  if (GST_META_TRANSFORM_IS_COPY(type)) {
    set_witness(to, picture);
    return TRUE;
  }
  if (!GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
    return FALSE;
  }
  const auto [input, output] = *static_cast<GstVideoMetaTransform*>(data);
  if (picture == Size{input->width, input->height} && same_shape(*input, *output)) {
    set_witness(to, {output->width, output->height});
  }
  return TRUE;
}

void set_witness(GstBuffer* buffer, Size picture) {
  static const GstMetaInfo* const info = gst_meta_register(
      api_type(), "GstCudaVisionWitnessMeta", sizeof(WitnessMeta),
      [](GstMeta* /*meta*/, gpointer /*data*/, GstBuffer* /*owner*/) -> gboolean { return TRUE; },
      nullptr, transform_witness);
  WitnessMeta* witness = witness_on(buffer);
  if (witness == nullptr) {
    witness = reinterpret_cast<WitnessMeta*>(gst_buffer_add_meta(buffer, info, nullptr));
  }
  witness->picture = picture;
}

guint witnessed_tables(GstBuffer* buffer) {
  guint count = 0;
  if (const GstStructure* content = results_meta_on(buffer)) {
    gst_structure_get_uint(content, witnessed_field, &count);
  }
  return count;
}

bool adds_borders(GstElement* element) {
  gboolean adds = FALSE;
  const GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), "add-borders");
  if (spec != nullptr && spec->value_type == G_TYPE_BOOLEAN) {
    g_object_get(element, "add-borders", &adds, nullptr);
  }
  return adds;
}

std::optional<GstVideoInfo> video_on(GstPad* pad) {
  const auto caps = adopt(gst_pad_get_current_caps(pad));
  GstVideoInfo info;
  const bool is_video = caps &&
                        gst_structure_has_field(gst_caps_get_structure(caps.get(), 0), "width") &&
                        gst_video_info_from_caps(&info, caps.get());
  return is_video ? std::optional(info) : std::nullopt;
}

/// Whether an element does more to the picture's geometry than stretch it over the whole frame.
bool moves_picture(GstElement* element, GstPad* sink_pad, GstPad* src_pad) {
  const char* stated = gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS);
  const char* classes = stated != nullptr ? stated : "";
  if (std::strstr(classes, "Transform") != nullptr) {
    return true;
  }
  // Those of GstVideoDirection, of videocrop and videobox, and of gltransformation.
  for (const char* property :
       {"video-direction", "left", "right", "top", "bottom", "rotation-x", "rotation-y",
        "rotation-z", "scale-x", "scale-y", "translation-x", "translation-y", "translation-z"}) {
    if (is_set(element, property)) {
      return true;
    }
  }
  const std::optional<GstVideoInfo> input = video_on(sink_pad);
  const std::optional<GstVideoInfo> output = video_on(src_pad);
  if (!input || !output) {
    return false;
  }
  const bool scales = std::strstr(classes, "Scaler") != nullptr ||
                      strcasestr(G_OBJECT_TYPE_NAME(element), "scale") != nullptr;
  return scales ? !same_shape(*input, *output) && adds_borders(element)
                : input->width != output->width || input->height != output->height;
}

/// The name of an element that moves the picture between `sink_pad` and the last one of `own_type`.
std::optional<std::string> find_mover(GstPad* sink_pad, GType own_type) {
  for (const UpstreamStep& step : steps_upstream(sink_pad, own_type)) {
    if (moves_picture(step.element.get(), step.sink_pad.get(), step.src_pad.get())) {
      return adopt(gst_element_get_name(step.element.get())).get();
    }
  }
  return std::nullopt;
}

}  // namespace

void witness_geometry(GstBuffer* buffer, Size picture) {
  GstStructure* content = results_meta_on(buffer);
  if (const GValue* results = content ? typed_field(content, "results", GST_TYPE_ARRAY) : nullptr) {
    gst_structure_set(content, witnessed_field, G_TYPE_UINT, gst_value_array_get_size(results),
                      nullptr);
    set_witness(buffer, picture);
  }
}

bool GeometryWatch::has_moved(GstBuffer* buffer, Size picture) {
  if (witnessed_tables(buffer) == 0) {
    return false;
  }
  if (const WitnessMeta* witness = witness_on(buffer); witness && witness->picture == picture) {
    reset();
  } else {
    mover_ = find_mover(sink_pad_, own_type_).value_or(mover_);
  }
  return !mover_.empty();
}

void GeometryWatch::mark_results(GstBuffer* buffer) const {
  const std::vector<TableView> tables = results_on(buffer);
  for (std::size_t n = 0; n < std::min<std::size_t>(tables.size(), witnessed_tables(buffer)); ++n) {
    lose_view(writable_structure(tables[n]), mover_.c_str());
  }
}

}  // namespace cudavision
