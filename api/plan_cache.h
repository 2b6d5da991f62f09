// A session's plans for the shapes that it has seen lately, and the executors that run them.

#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "inlay/plan.h"
#include "runtime/executor.h"

namespace inlay {

using Shapes = std::map<std::string, Sizes>;

// Serves one thread at a time. All its executors share one set of threads.
class PlanCache {
 public:
  struct Entry {
    Shapes asked;  // They may leave out inputs whose sizes follow from the others.
    Plan plan;
    std::unique_ptr<runtime::Executor> executor;  // Null unless prepared.
  };
  using Handle = std::shared_ptr<Entry>;

  // `lends_arena` is Loans::arena.
  PlanCache(const Plan& first, bool lends_arena);

  Handle most_recent() const { return entries_.front(); }

  // Plans if it has to, and then forgets the entry that has been idle the longest.
  Handle find(const Shapes& shapes);

  runtime::Executor& prepare(const Handle& entry);

  // Null before the first prepare().
  const runtime::Executor* last_prepared() const;

 private:
  std::vector<Handle> entries_;  // The most recent first.
  Handle last_prepared_;         // Even once forgotten, it holds the weights for the next.
  runtime::Loans loans_;
};

}  // namespace inlay
