#include "runtime/memory/weight_cache.h"

#include "runtime/memory/block.h"

namespace inlay::runtime {

std::shared_ptr<const std::byte> WeightCache::get(const ops::Packing& packing) {
  return std::static_pointer_cast<const std::byte>(get(packing.key, [&] {
    const auto block = std::make_shared<Block>(packing.bytes);
    packing.pack(block->data());
    packing.source.release_pages();
    return std::shared_ptr<void>(block, block->data());
  }));
}

std::shared_ptr<void> WeightCache::get(const std::string& key,
                                       const std::function<std::shared_ptr<void>()>& make) {
  const std::shared_ptr<Entry> entry = find_or_add(key);
  const std::scoped_lock lock(entry->mutex);
  if (!entry->weights) entry->weights = make();
  return {entry, entry->weights.get()};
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
