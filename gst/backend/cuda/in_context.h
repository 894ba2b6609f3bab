// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "gst/backend/cuda/compat.h"
#include "gst/util/ref.h"
#include "kernels/core/error.h"

namespace cudavision {

/// Why the current context has failed for good, if it has. Waits for `stream`, which is of it.
inline std::optional<Error> fatal_error_of(cudaStream_t stream) {
  const cudaError_t status = cudaStreamSynchronize(stream);
  if (status == cudaSuccess) {
    return std::nullopt;
  }
  cudaGetLastError();
  return Error(Error::Kind::library,
               std::string("The CUDA context has failed: ") + cudaGetErrorString(status));
}

/// Owns an object that holds CUDA handles. It keeps the context alive, and makes it current while
/// the object is built and destroyed.
template <class T>
class InContext {
 public:
  template <class... Arguments>
  explicit InContext(GstCudaContext* context, Arguments&&... arguments) : context_(share(context)) {
    const ContextScope scope(context);
    object_ = std::make_unique<T>(std::forward<Arguments>(arguments)...);
  }

  ~InContext() {
    const ContextScope scope(context());
    object_.reset();
  }

  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;

  [[nodiscard]] GstCudaContext* context() const { return context_.get(); }
  T* operator->() const { return object_.get(); }
  T& operator*() const { return *object_; }

 private:
  Ref<GstCudaContext> context_;
  std::unique_ptr<T> object_;
};

}  // namespace cudavision
