// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/line_file.h"

#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <set>
#include <utility>

#include "kernels/core/error.h"

namespace cudavision {
namespace {

/// A forked child closes these, or it would hold their locks after their writer has gone.
struct OpenFiles {
  static OpenFiles& get() {
    // Never destroyed: a pipeline may still be running when the process exits.
    static OpenFiles& files = *new OpenFiles;
    return files;
  }

  OpenFiles() {
    pthread_atfork([] { get().mutex.lock(); }, [] { get().mutex.unlock(); },
                   [] {
                     for (int* descriptor : get().descriptors) {
                       close(std::exchange(*descriptor, -1));
                     }
                     get().mutex.unlock();
                   });
  }

  std::mutex mutex;
  std::set<int*> descriptors;
};

struct stat status_of(int descriptor) {
  struct stat status{};
  fstat(descriptor, &status);
  return status;
}

}  // namespace

LineFile::LineFile(std::string path) : path_(std::move(path)) {
  // A reader that stalls would hang the pipeline, and one that leaves would raise SIGPIPE.
  if (struct stat status{}; stat(path_.c_str(), &status) == 0 && S_ISFIFO(status.st_mode)) {
    fail("it is a pipe, not a file. Use cudaresults ! filesink for a pipe");
  }
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
  if (descriptor_ < 0) {
    fail(g_strerror(errno));
  }
  is_device_ = !S_ISREG(status_of(descriptor_).st_mode);
  if (!is_device_ && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    fail("another element is writing it");
  }
  const std::lock_guard lock(OpenFiles::get().mutex);
  OpenFiles::get().descriptors.insert(&descriptor_);
}

LineFile::~LineFile() {
  // A child that has only just been forked shares the lock still.
  flock(descriptor_, LOCK_UN);
  const std::lock_guard lock(OpenFiles::get().mutex);
  OpenFiles::get().descriptors.erase(&descriptor_);
  close(descriptor_);
}

off_t LineFile::size() const { return is_device_ ? 0 : status_of(descriptor_).st_size; }

bool LineFile::has_lost_its_name() const {
  struct stat named{};
  const struct stat own = status_of(descriptor_);
  return stat(path_.c_str(), &named) != 0
             ? errno == ENOENT
             : named.st_ino != own.st_ino || named.st_dev != own.st_dev;
}

bool LineFile::is_deleted() const { return status_of(descriptor_).st_nlink == 0; }

std::string LineFile::read(off_t start, std::size_t count) const {
  std::string bytes(count, '\0');
  const ssize_t got = pread(descriptor_, bytes.data(), count, start);
  if (got < 0) {
    fail(g_strerror(errno));
  }
  bytes.resize(got);
  return bytes;
}

off_t LineFile::line_start_before(off_t end) const {
  constexpr off_t chunk = 1 << 16;
  for (; end > 0; end -= chunk) {
    const off_t start = std::max<off_t>(end - chunk, 0);
    if (const std::size_t found = read(start, end - start).rfind('\n');
        found != std::string::npos) {
      return start + static_cast<off_t>(found) + 1;
    }
  }
  return 0;
}

void LineFile::cut(off_t size) {
  if (size < this->size() && ftruncate(descriptor_, size) != 0) {
    fail(g_strerror(errno));
  }
}

off_t LineFile::add(std::string_view text) {
  // By the position, since another program may have cut the file at any time.
  off_t done = 0;
  const auto start = [&] { return lseek(descriptor_, 0, SEEK_CUR) - done; };
  while (std::cmp_less(done, text.size())) {
    const ssize_t written = write(descriptor_, text.data() + done, text.size() - done);
    if (written >= 0) {
      done += written;
    } else if (const int cause = errno; cause != EINTR) {
      // Half a row would read as a wrong value.
      if (done > 0) {
        cut(std::max<off_t>(start(), 0));
      }
      fail(g_strerror(cause));
    }
  }
  return start();
}

void LineFile::fail(const std::string& reason) const {
  throw Error(Error::Kind::file, "Could not write the results to \"" + path_ + "\": " + reason);
}

}  // namespace cudavision
