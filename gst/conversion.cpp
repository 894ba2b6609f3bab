// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/conversion.h"

#include <string>

#include "gst/allocation.h"
#include "gst/caps.h"
#include "gst/formats.h"

namespace cudavision {
namespace {

bool differ(const GstVideoInfo& first, const GstVideoInfo& second) {
  return first.finfo != second.finfo ||
         !gst_video_colorimetry_is_equal(&first.colorimetry, &second.colorimetry);
}

GstVideoInfo native_info(GstCaps* caps) {
  const GstVideoFormat format = least_lossy(video_info_of(caps).finfo->format, native_formats());
  return video_info_of(with_format(caps, format).get());
}

void convert(GstVideoConverter* converter, const Picture& from, const Picture& to) {
  HostMapping source(from, GST_MAP_READ);
  HostMapping target(to, GST_MAP_WRITE);
  gst_video_converter_frame(converter, source.frame(), target.frame());
}

}  // namespace

Conversions::Conversions(GstCaps* input, GstCaps* output, Backend& backend)
    : input_(video_info_of(input)),
      native_(native_info(input)),
      output_(video_info_of(output)),
      from_input_(make_converter(input_, native_)),
      to_output_(make_converter(native_, output_)),
      allocator_(from_input_ || to_output_ ? backend.make_allocator() : nullptr) {}

Conversions::Converter Conversions::make_converter(const GstVideoInfo& from,
                                                   const GstVideoInfo& to) {
  if (!differ(from, to)) {
    return nullptr;
  }
  // Dither would put back the noise that a filter took out.
  GstStructure* options =
      gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                        GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, nullptr);
  Converter converter(gst_video_converter_new(&from, &to, options));
  if (!converter) {
    throw Error(Error::Kind::input,
                std::string("Cannot convert ") + from.finfo->name + " to " + to.finfo->name);
  }
  return converter;
}

bool Conversions::changes_colors() const { return differ(input_, output_); }

void Conversions::around(GstBuffer* input, GstBuffer* output,
                         const std::function<void(const Picture&, const Picture&)>& process) {
  const Ref<GstBuffer> native_input =
      from_input_ ? allocate_frame(allocator_.get(), native_.size) : nullptr;
  const Ref<GstBuffer> native_output =
      to_output_ ? allocate_frame(allocator_.get(), native_.size) : nullptr;
  const Picture source{from_input_ ? native_input.get() : input, native_};
  const Picture target{to_output_ ? native_output.get() : output, native_};

  if (from_input_) {
    // The converter reads from the flags whether a frame of a mixed stream is interlaced.
    gst_buffer_copy_into(source.buffer, input, GST_BUFFER_COPY_FLAGS, 0, -1);
    convert(from_input_.get(), {input, input_}, source);
  }
  process(source, target);
  if (to_output_) {
    gst_buffer_copy_into(target.buffer, input, GST_BUFFER_COPY_FLAGS, 0, -1);
    convert(to_output_.get(), target, {output, output_});
  }
}

}  // namespace cudavision
