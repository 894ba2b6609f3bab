// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/video/caps.h"

#include <algorithm>
#include <vector>

#include "gst/backend/cuda_context.h"
#include "gst/video/formats.h"
#include "kernels/core/error.h"

namespace cudavision {
namespace {

constexpr const char* cuda_feature = "memory:CUDAMemory";

GstCapsFeatures* memory_features(bool cuda) {
  return gst_caps_features_new_single(cuda ? cuda_feature : GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
}

void append_formats(GstCaps* caps, std::span<const GstVideoFormat> formats, bool cuda) {
  std::vector<GstVideoFormat> usable;
  std::ranges::copy_if(formats, std::back_inserter(usable), [cuda](GstVideoFormat format) {
    return !cuda || SharedCudaContext::can_allocate(format);
  });
  if (usable.empty()) {
    return;
  }
  GstCaps* more =
      gst_video_make_raw_caps_with_features(usable.data(), usable.size(), memory_features(cuda));
  gst_caps_set_simple(more, "width", GST_TYPE_INT_RANGE, 1, max_frame_side, "height",
                      GST_TYPE_INT_RANGE, 1, max_frame_side, nullptr);
  gst_caps_append(caps, more);
}

GstCaps* make_supported_caps(bool cuda_memory) {
  guint count = 0;
  const GstVideoFormat* all = gst_video_formats_raw(&count);
  std::vector<GstVideoFormat> converted;
  std::remove_copy_if(all, all + count, std::back_inserter(converted), is_native);

  GstCaps* caps = gst_caps_new_empty();
  for (const auto formats : {native_formats(), std::span<const GstVideoFormat>(converted)}) {
    append_formats(caps, formats, false);
    if (cuda_memory) {
      append_formats(caps, formats, true);
    }
  }
  GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  return caps;
}

Ref<GstCaps> intersect(GstCaps* ordered, GstCaps* other) {
  return adopt(gst_caps_intersect_full(ordered, other, GST_CAPS_INTERSECT_FIRST));
}

void merge(Ref<GstCaps>& caps, Ref<GstCaps> more) {
  caps.reset(gst_caps_merge(caps.release(), more.release()));
}

void remove_fields(GstCaps* caps, std::initializer_list<const char*> fields) {
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    for (const char* field : fields) {
      gst_structure_remove_field(gst_caps_get_structure(caps, i), field);
    }
  }
}

std::vector<GstVideoFormat> formats_in(GstCaps* caps) {
  std::vector<GstVideoFormat> formats;
  const auto add = [&](const GValue* name) {
    formats.push_back(gst_video_format_from_string(g_value_get_string(name)));
  };
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    const GValue* value = gst_structure_get_value(gst_caps_get_structure(caps, i), "format");
    if (!GST_VALUE_HOLDS_LIST(value)) {
      add(value);
      continue;
    }
    for (guint k = 0; k < gst_value_list_get_size(value); ++k) {
      add(gst_value_list_get_value(value, k));
    }
  }
  return formats;
}

/// A peer that takes anything, as filesink does, would not understand a CUDA frame's layout. It
/// gets system caps, under which frames stay on the GPU all the same until they are mapped.
bool prefers_cuda(GstCaps* input, GstCaps* peer) {
  const guint considered =
      has_cuda_feature(input) ? gst_caps_get_size(peer) : std::min(gst_caps_get_size(peer), 1U);
  for (guint i = 0; i < considered; ++i) {
    if (has_cuda_feature(peer, i)) {
      return true;
    }
  }
  return false;
}

/// Gives the fields that only the peer mentions the values that `input` implies.
Ref<GstCaps> fixate_like(Ref<GstCaps> caps, const GstVideoInfo& input) {
  caps.reset(gst_caps_make_writable(gst_caps_truncate(caps.release())));
  GstStructure* structure = gst_caps_get_structure(caps.get(), 0);
  const auto colorimetry = adopt(gst_video_colorimetry_to_string(&input.colorimetry));
  if (colorimetry && gst_structure_has_field(structure, "colorimetry")) {
    gst_structure_fixate_field_string(structure, "colorimetry", colorimetry.get());
  }
  if (gst_structure_has_field(structure, "interlace-mode")) {
    gst_structure_fixate_field_string(structure, "interlace-mode",
                                      gst_video_interlace_mode_to_string(input.interlace_mode));
  }
  if (gst_structure_has_field(structure, "pixel-aspect-ratio")) {
    gst_structure_fixate_field_nearest_fraction(structure, "pixel-aspect-ratio", input.par_n,
                                                input.par_d);
  }
  return adopt(gst_caps_fixate(caps.release()));
}

Ref<GstCaps> in_format(GstCaps* caps, GstVideoFormat from, GstVideoFormat to) {
  auto changed = adopt(gst_caps_copy(caps));
  gst_caps_set_simple(changed.get(), "format", G_TYPE_STRING, gst_video_format_to_string(to),
                      nullptr);
  if (!same_color_model(from, to)) {
    remove_fields(changed.get(), {"colorimetry", "chroma-site"});
  }
  return changed;
}

Ref<GstCaps> transposed(GstCaps* caps) {
  Ref<GstCaps> turned = with_inverse_aspect(caps);
  remove_fields(turned.get(), {"width", "height"});
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    for (const auto& [from, to] : {std::pair{"width", "height"}, {"height", "width"}}) {
      if (const GValue* side = gst_structure_get_value(gst_caps_get_structure(caps, i), from)) {
        gst_structure_set_value(gst_caps_get_structure(turned.get(), i), to, side);
      }
    }
  }
  return turned;
}

}  // namespace

GstCaps* supported_caps(bool cuda_memory) {
  static GstCaps* const with_cuda = make_supported_caps(true);
  static GstCaps* const without_cuda = make_supported_caps(false);
  return cuda_memory ? with_cuda : without_cuda;
}

Ref<GstCaps> counterpart_caps(GstCaps* caps, GstCaps* filter, bool cuda_memory) {
  GstCaps* supported = supported_caps(cuda_memory);
  const auto usable = intersect(caps, supported);
  const auto loose = adopt(gst_caps_copy(usable.get()));
  if (!gst_caps_is_empty(loose.get())) {
    gst_caps_set_features_simple(loose.get(), gst_caps_features_new_any());
  }
  auto result = intersect(supported, loose.get());
  remove_fields(loose.get(), {"format", "colorimetry", "chroma-site"});
  merge(result, intersect(supported, loose.get()));
  // The last resort, for a sink such as ximagesink that takes only square pixels.
  remove_fields(loose.get(), {"pixel-aspect-ratio"});
  merge(result, intersect(supported, loose.get()));
  if (filter == nullptr || gst_caps_is_any(filter)) {
    return result;
  }

  // The filter orders the structures, but not the formats within one: a test source lists the
  // most exotic first.
  auto filtered = adopt(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(filter); ++i) {
    merge(filtered, intersect(result.get(), adopt(gst_caps_copy_nth(filter, i)).get()));
  }
  return filtered;
}

Ref<GstCaps> with_inverse_aspect(GstCaps* caps) {
  auto inverse = adopt(gst_caps_copy(caps));
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    GstStructure* structure = gst_caps_get_structure(inverse.get(), i);
    int width = 0;
    int height = 0;
    if (gst_structure_get_fraction(structure, "pixel-aspect-ratio", &width, &height) && width > 0) {
      gst_structure_set(structure, "pixel-aspect-ratio", GST_TYPE_FRACTION, height, width, nullptr);
    } else {
      gst_structure_remove_field(structure, "pixel-aspect-ratio");
    }
  }
  return inverse;
}

Ref<GstCaps> resized_caps(GstCaps* caps, GstPadDirection direction, const OutputSize& size) {
  const Size output_size = size.wanted;
  auto resized = size.transposes && direction == GST_PAD_SINK ? transposed(caps) : share(caps);
  for (const auto& [field, side] :
       {std::pair{"width", output_size.width}, {"height", output_size.height}}) {
    if (side == 0) {
      continue;
    }
    const auto allowed = adopt(gst_caps_copy(supported_caps(true)));
    if (direction == GST_PAD_SRC) {
      gst_caps_set_simple(allowed.get(), field, G_TYPE_INT, side, nullptr);
    }
    resized.reset(gst_caps_make_writable(intersect(resized.get(), allowed.get()).release()));
    if (direction == GST_PAD_SRC) {
      remove_fields(resized.get(), {field});
    } else {
      gst_caps_set_simple(resized.get(), field, G_TYPE_INT, side, nullptr);
    }
  }
  return size.transposes && direction == GST_PAD_SRC ? transposed(resized.get())
                                                     : std::move(resized);
}

Ref<GstCaps> choose_caps(GstCaps* input, GstCaps* candidates, GstCaps* peer) {
  GstVideoInfo info;
  if (gst_caps_is_empty(candidates) || !gst_video_info_from_caps(&info, input)) {
    return adopt(gst_caps_new_empty());
  }
  const GstVideoFormat format = GST_VIDEO_INFO_FORMAT(&info);
  const GstVideoFormat chosen = least_lossy(format, formats_in(candidates));
  const bool cuda_first = prefers_cuda(input, peer);
  const std::initializer_list<const char*> concessions[] = {
      {},
      {"colorimetry", "chroma-site"},
      {"pixel-aspect-ratio"},
      {"colorimetry", "chroma-site", "pixel-aspect-ratio"}};
  for (const auto& fields : concessions) {
    const auto wanted = in_format(input, format, chosen);
    remove_fields(wanted.get(), fields);
    for (const bool cuda : {cuda_first, !cuda_first}) {
      gst_caps_set_features_simple(wanted.get(), memory_features(cuda));
      auto matches = intersect(candidates, wanted.get());
      if (!gst_caps_is_empty(matches.get())) {
        return fixate_like(std::move(matches), info);
      }
    }
  }
  return adopt(gst_caps_new_empty());
}

Ref<GstCaps> with_format(GstCaps* caps, GstVideoFormat format) {
  return in_format(caps, video_info_of(caps).finfo->format, format);
}

Ref<GstCaps> reshaped(GstCaps* caps, GstVideoFormat format, Size size) {
  auto changed = format == GST_VIDEO_FORMAT_UNKNOWN ? share(caps) : with_format(caps, format);
  GstVideoInfo before;
  if (first_size(caps) == size || !gst_video_info_from_caps(&before, changed.get())) {
    return changed;
  }
  changed.reset(gst_caps_make_writable(changed.release()));
  gst_caps_set_simple(changed.get(), "width", G_TYPE_INT, size.width, "height", G_TYPE_INT,
                      size.height, nullptr);
  GstVideoInfo after;
  if (!gst_video_info_from_caps(&after, changed.get())) {
    return changed;
  }
  const auto state = [&](const char* field, Ref<gchar> value) {
    if (value) {
      gst_caps_set_simple(changed.get(), field, G_TYPE_STRING, value.get(), nullptr);
    }
  };
  if (!gst_video_colorimetry_is_equal(&before.colorimetry, &after.colorimetry)) {
    state("colorimetry", adopt(gst_video_colorimetry_to_string(&before.colorimetry)));
  }
  if (before.chroma_site != after.chroma_site) {
    state("chroma-site", adopt(gst_video_chroma_site_to_string(before.chroma_site)));
  }
  return changed;
}

Size first_size(const GstCaps* caps) {
  Size size;
  if (gst_caps_get_size(caps) > 0) {
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "width", &size.width);
    gst_structure_get_int(gst_caps_get_structure(caps, 0), "height", &size.height);
  }
  return size;
}

bool has_cuda_feature(const GstCaps* caps, guint index) {
  const GstCapsFeatures* features = gst_caps_get_features(caps, index);
  return !gst_caps_features_is_any(features) && gst_caps_features_contains(features, cuda_feature);
}

GstVideoInfo video_info_of(GstCaps* caps) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, caps)) {
    throw Error(Error::Kind::input, std::string("These caps do not describe a video frame: ") +
                                        adopt(gst_caps_to_string(caps)).get());
  }
  return info;
}

}  // namespace cudavision
