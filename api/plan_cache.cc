#include "api/plan_cache.h"

#include <algorithm>
#include <utility>

#include "api/plan_origin.h"

namespace inlay {
namespace {

// Enough for the few sizes that a program goes back and forth between. A plan of a few hundred
// steps takes about a megabyte, and a miss only a few milliseconds.
constexpr size_t kCapacity = 8;

bool is_for(const Plan& plan, const Shapes& shapes) {
  return shapes.size() == plan.inputs().size() &&
         std::ranges::all_of(plan.inputs(), [&](const TensorInfo& input) {
           const auto given = shapes.find(input.name);
           return given != shapes.end() && given->second == to_sizes(input.type.shape);
         });
}

}  // namespace

PlanCache::PlanCache(const Plan& first, bool lends_arena)
    : entries_{std::make_shared<Entry>(first.origin_->options.shapes, first)},
      loans_{.arena = lends_arena} {}

PlanCache::Handle PlanCache::find(const Shapes& shapes) {
  const auto found = std::ranges::find_if(entries_, [&](const Handle& entry) {
    return entry->asked == shapes || is_for(entry->plan, shapes);
  });
  if (found != entries_.end()) {
    std::rotate(entries_.begin(), found, found + 1);
    return most_recent();
  }

  const Plan& recent = entries_.front()->plan;
  PlanOptions options = recent.origin_->options;
  options.shapes = shapes;
  options.threads = recent.report().threads;
  options.opencl.any_shape = true;
  Handle entry = std::make_shared<Entry>(shapes, recent.origin_->model.plan_keeping_pages(options));
  if (entries_.size() == kCapacity) entries_.pop_back();
  entries_.insert(entries_.begin(), entry);
  return entry;
}

runtime::Executor& PlanCache::prepare(const Handle& entry) {
  if (!entry->executor) {
    const Plan& plan = entry->plan;
    if (!loans_.pool) loans_.pool = std::make_shared<runtime::ThreadPool>(plan.report().threads);
    auto executor = std::make_unique<runtime::Executor>(plan.program_, loans_);
    executor->prepare();
    entry->executor = std::move(executor);

    // An idle executor holds its device's arenas, and weights that a budget has no room for.
    const PlanOptions& options = plan.origin_->options;
    const bool keeps_idle = options.max_memory == 0 && options.backend != Backend::opencl;
    if (last_prepared_ && !keeps_idle) last_prepared_->executor.reset();
  }
  last_prepared_ = entry;
  return *entry->executor;
}

const runtime::Executor* PlanCache::last_prepared() const {
  return last_prepared_ ? last_prepared_->executor.get() : nullptr;
}

}  // namespace inlay
