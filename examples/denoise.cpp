// SPDX-License-Identifier: LGPL-2.1-or-later
// Plays a video through cudabilateral inside an application.
//
//   denoise FILE_OR_URI [SINK]
#include <gst/gst.h>

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc < 2) {
    g_printerr("Usage: %s FILE_OR_URI [SINK]\n", argv[0]);
    return 2;
  }

  GstElement* filter = gst_element_factory_make_full("cudabilateral", "sigma-color", 30.0, nullptr);
  if (filter == nullptr) {
    g_printerr("The cudavision plugin is not installed, or not on GST_PLUGIN_PATH.\n");
    return 1;
  }
  g_autofree gchar* uri =
      gst_uri_is_valid(argv[1]) ? g_strdup(argv[1]) : gst_filename_to_uri(argv[1], nullptr);
  GstElement* sink = gst_element_factory_make(argc > 2 ? argv[2] : "autovideosink", nullptr);
  g_autoptr(GstElement) player = gst_element_factory_make_full(
      "playbin", "uri", uri, "video-filter", filter, "video-sink", sink, nullptr);

  gst_element_set_state(player, GST_STATE_PLAYING);
  g_autoptr(GstBus) bus = gst_element_get_bus(player);
  g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
      bus, GST_CLOCK_TIME_NONE, static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  gst_element_set_state(player, GST_STATE_NULL);

  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) {
    g_autoptr(GError) error = nullptr;
    gst_message_parse_error(end, &error, nullptr);
    g_printerr("%s\n", error->message);
    return 1;
  }
  return 0;
}
