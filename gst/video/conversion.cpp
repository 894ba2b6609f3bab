// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/video/conversion.h"

#include <string>

#include "gst/backend/allocation.h"
#include "gst/video/caps.h"
#include "gst/video/formats.h"
#include "gst/video/grey_conversion.h"

namespace cudavision {
namespace {

bool differ(const GstVideoInfo& first, const GstVideoInfo& second) {
  return first.finfo != second.finfo ||
         !gst_video_colorimetry_is_equal(&first.colorimetry, &second.colorimetry);
}

/// Decoders name no matrix for grey, and the converter would then take it for red.
GstVideoInfo with_matrix(GstVideoInfo info, const GstVideoInfo& other) {
  if (GST_VIDEO_INFO_IS_GRAY(&info) && info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN) {
    info.colorimetry.matrix = other.colorimetry.matrix > GST_VIDEO_COLOR_MATRIX_RGB
                                  ? other.colorimetry.matrix
                                  : GST_VIDEO_COLOR_MATRIX_BT601;
  }
  return info;
}

GstVideoInfo native_info(GstCaps* caps) {
  const GstVideoFormat format = least_lossy(video_info_of(caps).finfo->format, native_formats());
  return video_info_of(with_format(caps, format).get());
}

Ref<GstBuffer> new_frame(GstAllocator* allocator, const GstVideoInfo& info, GstBuffer* like) {
  Ref<GstBuffer> frame = allocate_frame(allocator, info.size);
  // The converter reads from the flags whether a frame of a mixed stream is interlaced.
  gst_buffer_copy_into(frame.get(), like, GST_BUFFER_COPY_FLAGS, 0, -1);
  return frame;
}

/// Interlaced 4:2:0 whose fields have an odd height takes one more row of chroma, which GStreamer
/// packs and unpacks in all formats but allows for only in some.
bool lacks_a_chroma_row(const GstVideoInfo& info) {
  GstVideoInfo progressive;
  gst_video_info_set_format(&progressive, info.finfo->format, info.width, info.height);
  return GST_VIDEO_INFO_IS_INTERLACED(&info) && info.finfo->h_sub[1] > 0 && info.height % 4 == 2 &&
         info.size <= progressive.size;
}

std::function<void(const GstVideoFrame&, GstVideoFrame&)> frame_converter(const GstVideoInfo& from,
                                                                          const GstVideoInfo& to) {
  if (GreyConversion::serves(from, to)) {
    return std::bind_front(&GreyConversion::convert, GreyConversion(from, to));
  }
  // Dither would put back the noise that a filter took out.
  GstStructure* options =
      gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                        GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, nullptr);
  const GstVideoInfo source = with_matrix(from, to);
  const GstVideoInfo target = with_matrix(to, from);
  GstVideoConverter* made = gst_video_converter_new(&source, &target, options);
  if (made == nullptr) {
    throw Error(Error::Kind::input,
                std::string("Cannot convert ") + from.finfo->name + " to " + to.finfo->name);
  }
  return [converter = std::shared_ptr<GstVideoConverter>(made, gst_video_converter_free)](
             const GstVideoFrame& input, GstVideoFrame& output) {
    gst_video_converter_frame(converter.get(), &input, &output);
  };
}

}  // namespace

Conversions::Conversions(GstCaps* input, GstCaps* output, GstVideoFormat produced, Backend& backend)
    : input_caps_(share(input)),
      output_caps_(share(output)),
      input_(video_info_of(input)),
      source_(native_info(input)),
      produced_(video_info_of(
          reshaped(input, produced == GST_VIDEO_FORMAT_UNKNOWN ? source_.finfo->format : produced,
                   first_size(output))
              .get())),
      output_(video_info_of(output)),
      from_input_(make_converter(input_, source_)),
      to_output_(make_converter(produced_, output_)),
      source_allocator_(from_input_ ? backend.make_allocator() : nullptr),
      produced_allocator_(to_output_ ? backend.make_allocator() : nullptr) {}

Conversions::Converter Conversions::make_converter(const GstVideoInfo& from,
                                                   const GstVideoInfo& to) {
  if (!differ(from, to)) {
    return nullptr;
  }
  return [convert = frame_converter(from, to),
          as_progressive = lacks_a_chroma_row(from) || lacks_a_chroma_row(to)](
             const VideoBuffer& input, const VideoBuffer& output) {
    HostMapping source(input, GST_MAP_READ);
    HostMapping target(output, GST_MAP_WRITE);
    if (as_progressive) {
      source.frame()->flags = target.frame()->flags = GST_VIDEO_FRAME_FLAG_NONE;
    }
    convert(*source.frame(), *target.frame());
  };
}

bool Conversions::changes_colors() const { return differ(input_, output_); }

Ref<GstBuffer> Conversions::source(GstBuffer* input) {
  if (!from_input_) {
    return share(input);
  }
  Ref<GstBuffer> source = new_frame(source_allocator_.get(), source_, input);
  from_input_({input, input_}, {source.get(), source_});
  return source;
}

void Conversions::produce(GstBuffer* output, const std::function<void(const VideoBuffer&)>& write) {
  if (!to_output_ || output == nullptr) {
    write({output, produced_});
    return;
  }
  const Ref<GstBuffer> produced = new_frame(produced_allocator_.get(), produced_, output);
  write({produced.get(), produced_});
  to_output_({produced.get(), produced_}, {output, output_});
}

}  // namespace cudavision
