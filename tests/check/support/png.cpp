// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/png.h"

#include <glib/gstdio.h>
#include <gst/app/gstappsrc.h>

#include "tests/check/support/harness.h"

namespace cudavision::test {

PngFile::PngFile(const Samples& samples) {
  gchar* name = nullptr;
  fail_unless(g_close(g_file_open_tmp("cudavision-XXXXXX.png", &name, nullptr), nullptr));
  path_ = adopt(name).get();
  const Pipeline writer("appsrc name=source format=time ! pngenc compression-level=0 ! " +
                        ("filesink location=\"" + path_ + "\""));
  GstAppSrc* source = GST_APP_SRC(writer.element("source"));
  gst_element_set_state(writer.get(), GST_STATE_PAUSED);
  gst_app_src_set_caps(source, samples.caps().get());
  gst_app_src_push_buffer(source, tight_buffer(samples).release());
  gst_app_src_end_of_stream(source);
  writer.play_to_end();
}

PngFile::~PngFile() { g_remove(path_.c_str()); }

std::string with_dot_png(std::string description) {
  constexpr std::string_view mark = "DOT_PNG";
  for (std::size_t at = 0; (at = description.find(mark, at)) != std::string::npos;) {
    static const PngFile dot(flat_samples("GRAY8", 1, 1, 128));
    description.replace(at, mark.size(), '"' + dot.path() + '"');
  }
  return description;
}

}  // namespace cudavision::test
