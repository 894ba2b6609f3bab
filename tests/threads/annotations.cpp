// SPDX-License-Identifier: LGPL-2.1-or-later
// Preloaded after ThreadSanitizer, to tell it of GLib's locks: they are futexes, which it cannot
// see. Each function calls the real one, and states only the order that this guarantees.
#include <dlfcn.h>
#include <glib.h>

#define REAL(function)                                                                             \
  ([] {                                                                                            \
    static const auto real = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function)); \
    return real;                                                                                   \
  }())

extern "C" {

void __tsan_acquire(void* address);  // NOLINT(bugprone-reserved-identifier)
void __tsan_release(void* address);  // NOLINT(bugprone-reserved-identifier)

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

// These are pthread mutexes, which GLib takes by a tail call. The sanitizer would miss those calls
// that seem to come from a library that it ignores, so this file is built without optimisation.
void g_rec_mutex_lock(GRecMutex* mutex) { REAL(g_rec_mutex_lock)(mutex); }

void g_rec_mutex_unlock(GRecMutex* mutex) { REAL(g_rec_mutex_unlock)(mutex); }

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
}
