// The packed weights of one model, shared by all its sessions and shapes.

#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "ops/method.h"

namespace inlay::runtime {

// Thread-safe. It owns nothing: weights live as long as a session uses them.
class WeightCache {
 public:
  // Packs the weights unless they exist, or waits for the thread that is packing them.
  std::shared_ptr<const std::byte> get(const ops::Packing& packing);

  // The same for weights that `make` puts elsewhere, under a key that says where.
  std::shared_ptr<void> get(const std::string& key,
                            const std::function<std::shared_ptr<void>()>& make);

 private:
  struct Entry {
    std::mutex mutex;
    std::shared_ptr<void> weights;
  };

  std::shared_ptr<Entry> find_or_add(const std::string& key);

  std::mutex mutex_;
  std::unordered_map<std::string, std::weak_ptr<Entry>> entries_;
  size_t sweep_at_ = 0;
};

}  // namespace inlay::runtime
