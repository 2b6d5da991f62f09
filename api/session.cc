#include "inlay/session.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "api/plan_cache.h"
#include "base/fail.h"
#include "runtime/memory/shared_arena.h"

namespace inlay {
namespace {

// The first input that states other sizes than were planned, or null. Allocates nothing.
const InputView* first_reshaped(std::span<const InputView> inputs, const Plan& plan) {
  if (inputs.size() != plan.inputs().size()) return nullptr;  // The executor refuses that.
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Sizes* sizes = inputs[i].sizes;
    const Shape& planned = plan.inputs()[i].type.shape;
    if (sizes && !std::ranges::equal(*sizes, planned, {}, {}, &Dim::size)) return &inputs[i];
  }
  return nullptr;
}

// An input that states no sizes keeps the plan's.
Shapes shapes_of(std::span<const InputView> inputs, const Plan& plan) {
  Shapes shapes;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto& [name, type] = plan.inputs()[i];
    shapes[name] = inputs[i].sizes != nullptr ? *inputs[i].sizes : to_sizes(type.shape);
  }
  return shapes;
}

template <class TensorView>
void check_outside(std::span<const std::byte> arena, std::span<const TensorView> tensors) {
  const auto begin = reinterpret_cast<uintptr_t>(arena.data());
  for (const TensorView& tensor : tensors) {
    if (tensor.data == nullptr) continue;
    const auto start = reinterpret_cast<uintptr_t>(tensor.data);
    const uintptr_t end = start + tensor.count * size_of(tensor.dtype);
    require(std::max(begin, start) >= std::min(begin + arena.size(), end),
            "an input or output overlaps the arena, of which the plan uses the first {} bytes",
            arena.size());
  }
}

}  // namespace

struct Session::State {
  State(const Plan& plan, std::shared_ptr<runtime::SharedArena> arena)
      : arena(std::move(arena)),
        cache(plan, /*lends_arena=*/this->arena != nullptr),
        current(cache.most_recent()) {}

  PlanCache::Handle entry_for(std::span<const InputView> inputs) {
    const Plan& plan = current->plan;
    const InputView* reshaped = first_reshaped(inputs, plan);
    if (reshaped == nullptr) return current;
    const auto change = [&] {
      const auto& [name, type] = plan.inputs()[reshaped - inputs.data()];
      return fmt::format("input '{}' was planned as {}, but has {}", name, to_string(type.shape),
                         to_string(*reshaped->sizes));
    };
    return in_context(change, [&] { return cache.find(shapes_of(inputs, plan)); });
  }

  std::shared_ptr<runtime::SharedArena> arena;  // Null if each executor makes its own.
  PlanCache cache;
  PlanCache::Handle current;
};

// For a device the executor makes the arena, since it can pin that for faster transfers.
Session::Session(const Plan& plan)
    : state_(std::make_unique<State>(plan,
                                     plan.report().device.empty() ? Arena().shared_ : nullptr)) {}

Session::Session(const Plan& plan, const Arena& arena)
    : state_(std::make_unique<State>(plan, arena.shared_)) {}

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

Plan Session::plan() const { return state_->current->plan; }

Plan Session::reshape(const Shapes& shapes) {
  state_->current = state_->cache.find(shapes);
  return plan();
}

void Session::prepare() {
  const int64_t bytes = state_->current->plan.arena_bytes();
  if (state_->arena && state_->arena->bytes() < bytes) state_->arena->take(bytes);
  state_->cache.prepare(state_->current);
}

void Session::run(std::span<const InputView> inputs, std::span<const OutputView> outputs,
                  const RunOptions& options) {
  const PlanCache::Handle entry = state_->entry_for(inputs);
  runtime::SharedArena::Turn turn;
  std::span<std::byte> arena;
  if (state_->arena) {
    turn = state_->arena->take(entry->plan.arena_bytes());
    arena = turn->memory().first(entry->plan.arena_bytes());
    check_outside(arena, inputs);
    check_outside(arena, outputs);
  }
  const runtime::RunControl control = {options.progress ? &options.progress : nullptr,
                                       options.stop};
  state_->cache.prepare(entry).run(inputs, outputs, control, arena.data());
  state_->current = entry;
}

void Session::run(std::initializer_list<InputView> inputs,
                  std::initializer_list<OutputView> outputs, const RunOptions& options) {
  run(std::span(inputs), std::span(outputs), options);
}

std::span<const std::chrono::nanoseconds> Session::step_times() const {
  const runtime::Executor* executor = state_->cache.last_prepared();
  if (executor == nullptr) return {};
  return executor->step_times();
}

}  // namespace inlay
