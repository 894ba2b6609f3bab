// SPDX-License-Identifier: LGPL-2.1-or-later
// Owning pointers for GLib and GStreamer objects.
#pragma once

#include <gst/gst.h>

#include <memory>

namespace cudavision {

template <auto Release>
struct ReleaseWith {
  void operator()(auto* pointer) const { Release(pointer); }
};

struct Unref {
  void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstContext* context) const { gst_context_unref(context); }
  void operator()(GstEvent* event) const { gst_event_unref(event); }
  void operator()(GstMemory* memory) const { gst_memory_unref(memory); }
  void operator()(GstMessage* message) const { gst_message_unref(message); }
  void operator()(GstQuery* query) const { gst_query_unref(query); }
  void operator()(GstSample* sample) const { gst_sample_unref(sample); }
  void operator()(GstStructure* structure) const { gst_structure_free(structure); }
  void operator()(GBytes* bytes) const { g_bytes_unref(bytes); }
  void operator()(GError* error) const { g_error_free(error); }
  void operator()(gchar* text) const { g_free(text); }
  /// Whatever is not listed above must be a GstObject.
  void operator()(gpointer object) const { gst_object_unref(object); }
};

/// Owns one reference.
template <class T>
using Ref = std::unique_ptr<T, Unref>;

/// Takes over a reference that the caller owns.
template <class T>
Ref<T> adopt(T* pointer) {
  return Ref<T>(pointer);
}

/// Takes a new reference to a GstObject.
template <class T>
Ref<T> share(T* object) {
  return adopt(static_cast<T*>(gst_object_ref(object)));
}

inline Ref<GstBuffer> share(GstBuffer* buffer) { return adopt(gst_buffer_ref(buffer)); }
inline Ref<GstCaps> share(GstCaps* caps) { return adopt(gst_caps_ref(caps)); }

}  // namespace cudavision
