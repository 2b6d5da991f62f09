#include "runtime/memory/weight_cache.h"

#include <utility>

namespace inlay::runtime {

std::shared_ptr<const std::byte> WeightCache::get(const ops::Packing& packing) {
  const std::shared_ptr<Entry> entry = find_or_add(packing.key);
  const std::scoped_lock lock(entry->mutex);
  if (entry->block.data() == nullptr) {
    Block block(packing.bytes);
    packing.pack(block.data());
    entry->block = std::move(block);
  }
  return {entry, entry->block.data()};
}

std::shared_ptr<WeightCache::Entry> WeightCache::find_or_add(const std::string& key) {
  const std::scoped_lock lock(mutex_);

  // The keys of dead entries go each time the table doubles.
  if (entries_.size() >= sweep_at_) {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * entries_.size() + 1;
  }
  std::weak_ptr<Entry>& slot = entries_[key];
  std::shared_ptr<Entry> entry = slot.lock();
  if (!entry) slot = entry = std::make_shared<Entry>();
  return entry;
}

}  // namespace inlay::runtime
