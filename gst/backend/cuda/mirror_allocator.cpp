// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/backend/cuda/mirror_allocator.h"

#include <cstring>
#include <vector>

#include "gst/backend/cuda/in_context.h"
#include "gst/base/fatal_error.h"
#include "gst/util/debug.h"

namespace cudavision {
namespace {

/// Pools drop the buffers that a decoder copies, so blocks are recycled here as well: allocating
/// pinned or device memory stalls the whole GPU.
class BlockStore {
 public:
  std::unique_ptr<MirrorBlock> take(std::size_t size) {
    const std::lock_guard lock(mutex_);
    std::erase_if(spare_, [size](const auto& block) { return block->size() != size; });
    if (spare_.empty()) {
      return std::make_unique<MirrorBlock>(transfers_, size);
    }
    std::unique_ptr<MirrorBlock> block = std::move(spare_.back());
    spare_.pop_back();
    return block;
  }

  void give_back(std::unique_ptr<MirrorBlock> block) {
    block->discard();
    const std::lock_guard lock(mutex_);
    spare_.push_back(std::move(block));
  }

  std::uint8_t* map_device(MirrorBlock& block) const {
    cudaStream_t stream = transfers_.download.get();
    std::uint8_t* bytes = block.begin_device_read(stream);
    check(cudaStreamSynchronize(stream), "wait for a frame");
    return bytes;
  }

  std::optional<Error> fatal_error() const { return fatal_error_of(transfers_.upload.get()); }

 private:
  TransferStreams transfers_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<MirrorBlock>> spare_;
};

struct MirrorAllocator {
  GstAllocator parent;
  InContext<BlockStore>* store;
  GWeakRef owner;
};

struct MirrorMemory {
  GstMemory parent;
  MirrorBlock* block;  ///< Owned, unless the memory is a share of another.
};

InContext<BlockStore>& store_of(GstAllocator* allocator) {
  return *reinterpret_cast<MirrorAllocator*>(allocator)->store;
}

MirrorBlock& block_of(GstMemory* memory) { return *reinterpret_cast<MirrorMemory*>(memory)->block; }

GWeakRef* owner_of(GstAllocator* allocator) {
  return &reinterpret_cast<MirrorAllocator*>(allocator)->owner;
}

/// Runs `action` for a C caller, which understands only a null result.
template <class Action>
auto or_null(GstAllocator* allocator, const Action& action) -> decltype(action()) {
  const ContextScope scope(store_of(allocator).context());
  try {
    return action();
  } catch (const std::exception& error) {
    GST_ERROR_OBJECT(allocator, "%s", error.what());
    // The caller may be another plugin's element, which will end the stream and not know why.
    const auto owner = adopt(static_cast<GstElement*>(g_weak_ref_get(owner_of(allocator))));
    if (const std::optional<Error> fatal_error = store_of(allocator)->fatal_error();
        fatal_error && owner) {
      report_fatal_error(owner.get(), *fatal_error);
    }
    return nullptr;
  }
}

Ref<GstMemory> new_memory(GstAllocator* allocator, GstMemoryFlags flags, gsize max_size,
                          gsize align, gsize offset, gsize size) {
  auto memory = std::make_unique<MirrorMemory>();
  memory->block = store_of(allocator)->take(max_size).release();
  gst_memory_init(&memory->parent, flags, allocator, nullptr, max_size, align, offset, size);
  return adopt(&memory.release()->parent);
}

GstMemory* allocate(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  if (size == 0 || params->align >= MirrorBlock::host_alignment) {
    return gst_allocator_alloc(nullptr, size, params);
  }
  return or_null(allocator, [&] {
    auto memory = new_memory(allocator, params->flags, params->prefix + size + params->padding,
                             params->align, params->prefix, size);
    if ((params->flags & (GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED)) != 0) {
      std::uint8_t* bytes = block_of(memory.get()).map_host(true);
      std::memset(bytes, 0, params->prefix);
      std::memset(bytes + params->prefix + size, 0, params->padding);
      block_of(memory.get()).unmap_host(true);
    }
    return memory.release();
  });
}

void release(GstAllocator* allocator, GstMemory* memory) {
  const std::unique_ptr<MirrorMemory> owned(reinterpret_cast<MirrorMemory*>(memory));
  if (memory->parent == nullptr) {
    store_of(allocator)->give_back(std::unique_ptr<MirrorBlock>(owned->block));
  }
}

gpointer map(GstMemory* memory, GstMapInfo* info, gsize /*max_size*/) {
  const bool writes = (info->flags & GST_MAP_WRITE) != 0;
  return or_null(memory->allocator, [&]() -> std::uint8_t* {
    if ((info->flags & map_on_device) != 0) {
      return writes ? nullptr : store_of(memory->allocator)->map_device(block_of(memory));
    }
    return block_of(memory).map_host(writes);
  });
}

void unmap(GstMemory* memory, GstMapInfo* info) {
  if ((info->flags & map_on_device) != 0) {
    const ContextScope scope(store_of(memory->allocator).context());
    // A failed context is for the elements to report.
    cudaDeviceSynchronize();
    return;
  }
  block_of(memory).unmap_host((info->flags & GST_MAP_WRITE) != 0);
}

gsize size_of_part(const GstMemory* memory, gssize offset, gssize size) {
  return size == -1 ? memory->size - offset : size;
}

GstMemory* copy_part(GstMemory* memory, gssize offset, gssize size) {
  return or_null(memory->allocator, [&] {
    // A whole block, so that the store sees one size.
    auto copy = new_memory(memory->allocator, {}, memory->maxsize, memory->align,
                           memory->offset + offset, size_of_part(memory, offset, size));
    block_of(memory).copy_to(block_of(copy.get()));
    return copy.release();
  });
}

GstMemory* share_part(GstMemory* memory, gssize offset, gssize size) {
  GstMemory* owner = memory->parent != nullptr ? memory->parent : memory;
  const auto flags =
      static_cast<GstMemoryFlags>(GST_MEMORY_FLAGS(owner) | GST_MEMORY_FLAG_READONLY);
  auto* part = new MirrorMemory{{}, &block_of(memory)};
  gst_memory_init(&part->parent, flags, memory->allocator, owner, memory->maxsize, memory->align,
                  memory->offset + offset, size_of_part(memory, offset, size));
  return &part->parent;
}

void class_init(gpointer klass, gpointer /*data*/) {
  GST_ALLOCATOR_CLASS(klass)->alloc = allocate;
  GST_ALLOCATOR_CLASS(klass)->free = release;
  G_OBJECT_CLASS(klass)->finalize = [](GObject* self) {
    g_weak_ref_clear(owner_of(GST_ALLOCATOR(self)));
    delete &store_of(GST_ALLOCATOR(self));
    G_OBJECT_CLASS(g_type_class_peek(GST_TYPE_ALLOCATOR))->finalize(self);
  };
}

void instance_init(GTypeInstance* instance, gpointer /*klass*/) {
  GstAllocator* allocator = GST_ALLOCATOR(instance);
  allocator->mem_type = "CudaVisionMemory";
  allocator->mem_map_full = map;
  allocator->mem_unmap_full = unmap;
  allocator->mem_copy = copy_part;
  allocator->mem_share = share_part;
}

GType allocator_type() {
  static const GType type = g_type_register_static_simple(
      GST_TYPE_ALLOCATOR, "GstCudaVisionAllocator", sizeof(GstAllocatorClass), class_init,
      sizeof(MirrorAllocator), instance_init, {});
  return type;
}

}  // namespace

Ref<GstAllocator> make_mirror_allocator(GstCudaContext* context, GstElement* owner) {
  auto store = std::make_unique<InContext<BlockStore>>(context);
  auto* allocator =
      static_cast<MirrorAllocator*>(gst_object_ref_sink(g_object_new(allocator_type(), nullptr)));
  allocator->store = store.release();
  g_weak_ref_init(&allocator->owner, owner);
  return adopt(&allocator->parent);
}

MirrorBlock* mirror_block_of(GstMemory* memory, GstCudaContext* context) {
  const bool ours = G_TYPE_CHECK_INSTANCE_TYPE(memory->allocator, allocator_type()) &&
                    store_of(memory->allocator).context() == context;
  return ours ? &block_of(memory) : nullptr;
}

}  // namespace cudavision
