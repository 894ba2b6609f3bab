// SPDX-License-Identifier: LGPL-2.1-or-later
// The `items` of a result structure: a GstStructure for each of the first rows. Making and freeing
// them would take longer than most kernels, so they are recycled. The array only borrows them; a
// copy of it, as in a message or on another buffer, owns its own.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "gst/results/table.h"
#include "gst/util/ref.h"

namespace cudavision {

/// The spare items of tables with one set of columns. Any thread may call.
class ItemPool {
 public:
  /// A structure searches all its fields to add one, so an item holds only the first columns.
  static constexpr std::size_t max_fields = 5000;

  explicit ItemPool(std::span<const Column> columns);

 private:
  friend class Items;

  Ref<GstStructure> blank_;
  std::mutex mutex_;
  std::vector<std::vector<Ref<GstStructure>>> spare_;
};

/// One frame's items, which go back to their pool when this is destroyed.
class Items {
 public:
  explicit Items(std::shared_ptr<ItemPool> pool);
  ~Items();
  Items(const Items&) = delete;
  Items& operator=(const Items&) = delete;

  /// Does ahead of time all that to_array() can for that many rows.
  void prepare(std::size_t count);

  /// The first `count` rows of `cells`, in an array that this must outlive. Call it once.
  GValue to_array(std::size_t count, const double* cells, std::size_t columns);

 private:
  void drop_array();

  std::shared_ptr<ItemPool> pool_;
  std::vector<Ref<GstStructure>> items_;
  GValue array_ = G_VALUE_INIT;
  std::vector<GValue*> fields_;  ///< Of the items in the array, one after another.
};

/// One of the handles on a structure's items. They go back to their pool when the first handle is
/// destroyed, so each must outlive the structure.
class ItemLoan {
 public:
  explicit ItemLoan(std::unique_ptr<Items> items)
      : items_(std::make_shared<std::atomic<Items*>>(nullptr)) {
    *items_ = items.release();
  }
  ItemLoan(const ItemLoan&) = default;
  ItemLoan(ItemLoan&&) = default;
  ItemLoan& operator=(const ItemLoan&) = delete;
  ~ItemLoan() {
    if (items_) {
      delete items_->exchange(nullptr);
    }
  }

 private:
  std::shared_ptr<std::atomic<Items*>> items_;
};

}  // namespace cudavision
