// SPDX-License-Identifier: LGPL-2.1-or-later
// Preloaded after ThreadSanitizer, to tell it how GLib and GStreamer order threads: by futexes and
// atomics, which it cannot see in code built without it. Each function here stands before the real
// one, and states only the order that this guarantees.
#include <dlfcn.h>
#include <gst/gst.h>

#include <memory>

#define REAL(function)                                                                             \
  ([] {                                                                                            \
    static const auto real = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function)); \
    return real;                                                                                   \
  }())

extern "C" {

void __tsan_acquire(const void* address);  // NOLINT(bugprone-reserved-identifier)
void __tsan_release(const void* address);  // NOLINT(bugprone-reserved-identifier)

void g_mutex_lock(GMutex* mutex) {
  REAL(g_mutex_lock)(mutex);
  __tsan_acquire(mutex);
}

gboolean g_mutex_trylock(GMutex* mutex) {
  const gboolean locked = REAL(g_mutex_trylock)(mutex);
  if (locked) {
    __tsan_acquire(mutex);
  }
  return locked;
}

void g_mutex_unlock(GMutex* mutex) {
  __tsan_release(mutex);
  REAL(g_mutex_unlock)(mutex);
}

// These are pthread mutexes, which GLib takes by a tail call. The sanitizer would miss the calls
// that seem to come from a library that it ignores, so the empty statements keep them from here.
void g_rec_mutex_lock(GRecMutex* mutex) {
  REAL(g_rec_mutex_lock)(mutex);
  asm volatile("");
}

void g_rec_mutex_unlock(GRecMutex* mutex) {
  REAL(g_rec_mutex_unlock)(mutex);
  asm volatile("");
}

void g_cond_wait(GCond* cond, GMutex* mutex) {
  __tsan_release(mutex);
  REAL(g_cond_wait)(cond, mutex);
  __tsan_acquire(mutex);
}

gboolean g_cond_wait_until(GCond* cond, GMutex* mutex, gint64 end_time) {
  __tsan_release(mutex);
  const gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
  __tsan_acquire(mutex);
  return signalled;
}

// A memory can be mapped for writing only once its readers have unmapped it.
void gst_buffer_unmap(GstBuffer* buffer, GstMapInfo* info) {
  __tsan_release(info->memory);
  REAL(gst_buffer_unmap)(buffer, info);
}

gboolean gst_buffer_map_range(GstBuffer* buffer, guint idx, gint length, GstMapInfo* info,
                              GstMapFlags flags) {
  const gboolean mapped = REAL(gst_buffer_map_range)(buffer, idx, length, info, flags);
  if (mapped && (flags & GST_MAP_WRITE) != 0) {
    __tsan_acquire(info->memory);
  }
  return mapped;
}

gboolean gst_buffer_map(GstBuffer* buffer, GstMapInfo* info, GstMapFlags flags) {
  return gst_buffer_map_range(buffer, 0, -1, info, flags);
}

// The last owner comes after all others. The real function does not say who that is.
void gst_mini_object_unref(GstMiniObject* mini_object) {
  __tsan_release(mini_object);
  for (gint owners = 0; (owners = g_atomic_int_get(&mini_object->refcount)) > 1;) {
    if (g_atomic_int_compare_and_exchange(&mini_object->refcount, owners, owners - 1)) {
      return;
    }
  }
  __tsan_acquire(mini_object);
  REAL(gst_mini_object_unref)(mini_object);
}

// An object is writable only once all other owners have let go.
gboolean gst_mini_object_is_writable(const GstMiniObject* mini_object) {
  const gboolean writable = REAL(gst_mini_object_is_writable)(mini_object);
  if (writable) {
    __tsan_acquire(mini_object);
  }
  return writable;
}

// Bytes are freed after all their owners have let go. GLib hides the count, so the data's address
// links each unref to the function that frees them.
void g_bytes_unref(GBytes* bytes) {
  if (const void* data = bytes != nullptr ? g_bytes_get_data(bytes, nullptr) : nullptr) {
    __tsan_release(data);
  }
  REAL(g_bytes_unref)(bytes);
}

GBytes* g_bytes_new_with_free_func(gconstpointer data, gsize size, GDestroyNotify free_func,
                                   gpointer user_data) {
  if (data == nullptr || free_func == nullptr) {
    return REAL(g_bytes_new_with_free_func)(data, size, free_func, user_data);
  }
  struct Disposal {
    gconstpointer data;
    GDestroyNotify free_func;
    gpointer user_data;
  };
  const auto dispose = [](gpointer pointer) {
    const std::unique_ptr<Disposal> disposal(static_cast<Disposal*>(pointer));
    __tsan_acquire(disposal->data);
    disposal->free_func(disposal->user_data);
  };
  return REAL(g_bytes_new_with_free_func)(data, size, dispose,
                                          new Disposal{data, free_func, user_data});
}
}
