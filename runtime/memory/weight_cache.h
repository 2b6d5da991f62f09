// The packed weights of one model, shared by all its sessions and shapes.

#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "ops/method.h"
#include "runtime/memory/block.h"

namespace inlay::runtime {

// Thread-safe. It owns nothing: weights live as long as a session uses them.
class WeightCache {
 public:
  // Packs the weights unless they exist, or waits for the thread that is packing them.
  std::shared_ptr<const std::byte> get(const ops::Packing& packing);

 private:
  struct Entry {
    std::mutex mutex;
    Block block;
  };

  std::shared_ptr<Entry> find_or_add(const std::string& key);

  std::mutex mutex_;
  std::unordered_map<std::string, std::weak_ptr<Entry>> entries_;
  size_t sweep_at_ = 0;
};

}  // namespace inlay::runtime
