// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/meta/original_meta.h"

#include "gst/util/ref.h"

namespace cudavision {
namespace {

constexpr const char* wants_original = "GstCudaVisionWantsOriginal";
constexpr const char* makes_mask = "GstCudaVisionMakesMask";

bool ask_peer(GstPad* pad, const char* question) {
  const auto query =
      adopt(gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(question)));
  return gst_pad_peer_query(pad, query.get());
}

bool asks(GstQuery* query, const char* question) {
  const GstStructure* structure = gst_query_get_structure(query);
  return structure != nullptr && gst_structure_has_name(structure, question);
}

struct OriginalMeta {
  GstMeta meta;
  GstBuffer* buffer;
  GstVideoInfo info;
};

GType api_type() {
  // Scalers, converters and encoders drop a meta whose tag they do not know.
  static const char* tags[] = {"cudavision-original", nullptr};
  static const GType type = gst_meta_api_type_register("GstCudaVisionOriginalMetaAPI", tags);
  return type;
}

OriginalMeta* meta_on(GstBuffer* buffer) {
  return reinterpret_cast<OriginalMeta*>(gst_buffer_get_meta(buffer, api_type()));
}

void add_meta(GstBuffer* buffer, VideoBuffer original) {
  static const GstMetaInfo* const info = gst_meta_register(
      api_type(), "GstCudaVisionOriginalMeta", sizeof(OriginalMeta),
      [](GstMeta* meta, gpointer picture, GstBuffer* /*owner*/) -> gboolean {
        auto* self = reinterpret_cast<OriginalMeta*>(meta);
        self->buffer = gst_buffer_ref(static_cast<VideoBuffer*>(picture)->buffer);
        self->info = static_cast<VideoBuffer*>(picture)->info;
        return TRUE;
      },
      [](GstMeta* meta, GstBuffer* /*owner*/) {
        gst_buffer_unref(reinterpret_cast<OriginalMeta*>(meta)->buffer);
      },
      [](GstBuffer* to, GstMeta* meta, GstBuffer* /*from*/, GQuark type,
         gpointer /*data*/) -> gboolean {
        if (GST_META_TRANSFORM_IS_COPY(type)) {
          const auto* self = reinterpret_cast<OriginalMeta*>(meta);
          add_meta(to, {self->buffer, self->info});
        }
        return GST_META_TRANSFORM_IS_COPY(type);
      });
  gst_buffer_add_meta(buffer, info, &original);
}

}  // namespace

bool original_is_wanted(GstPad* src_pad) { return ask_peer(src_pad, wants_original); }

bool asks_about_original(GstQuery* query) { return asks(query, wants_original); }

bool mask_is_made(GstPad* sink_pad) { return ask_peer(sink_pad, makes_mask); }

bool asks_about_mask(GstQuery* query) { return asks(query, makes_mask); }

bool has_original(GstBuffer* buffer) { return meta_on(buffer) != nullptr; }

void keep_original(GstBuffer* buffer, const VideoBuffer& original) { add_meta(buffer, original); }

GstBuffer* original_of(GstBuffer* buffer, const GstVideoInfo& info) {
  const OriginalMeta* meta = meta_on(buffer);
  return meta != nullptr && gst_video_info_is_equal(&meta->info, &info) ? meta->buffer : nullptr;
}

void drop_original(GstBuffer* buffer) {
  if (OriginalMeta* meta = meta_on(buffer)) {
    gst_buffer_remove_meta(buffer, &meta->meta);
  }
}

}  // namespace cudavision
