#include "runtime/executor.h"

#include <cstdint>
#include <utility>

#include "base/fail.h"
#include "runtime/device_executor.h"

namespace inlay::runtime {
namespace {

using Clock = std::chrono::steady_clock;

// How far the reported progress may be ahead of a device.
constexpr double kMostUnawaitedShare = 0.01;

// One of the boxes that threads share a window in.
ops::Box box_of(const Program::Step& step, const Window& window, int64_t index) {
  const Sizes& sizes = step.output.view.sizes;
  const int64_t top = window.image * (sizes.size() == 4 ? sizes[2] : 1);
  ops::Tiling tiling = step.tiling;
  tiling.whole.rows = {top + window.rows.begin, top + window.rows.end};
  tiling.whole.columns = window.columns;
  ops::Box box = tiling.box(index);
  if (step.bands.planar) std::swap(box.columns, box.channels);
  return box;
}

}  // namespace

Executor::Executor(std::shared_ptr<const Program> program, Loans loans)
    : program_(std::move(program)),
      loans_(std::move(loans)),
      checks_(*program_),
      step_times_(program_->steps.size()) {}

Executor::~Executor() = default;

void Executor::prepare() {
  if (pool_) return;
  const int threads = program_->report.threads;
  const int64_t arena_bytes = loans_.arena ? 0 : program_->host_arena_bytes;
  auto device = program_->connection ? std::make_unique<DeviceExecutor>(*program_) : nullptr;
  Block arena = device ? device->pinned_block(arena_bytes) : Block(arena_bytes);
  auto pool = loans_.pool ? loans_.pool : std::make_shared<ThreadPool>(threads);

  std::vector<int> users(program_->steps.size(), 1);
  for (const Sweep& sweep : program_->sweeps) {
    if (!sweep.threads_apart) continue;
    std::fill_n(users.begin() + sweep.steps.begin, sweep.steps.size(), threads);
  }
  std::vector<Binding> bindings(program_->steps.size());
  pool->run(std::ssize(bindings), [&](int64_t index, int /*thread*/) {
    bindings[index] = bind(program_->steps[index], users[index]);
  });

  own_arena_ = std::move(arena);
  bindings_ = std::move(bindings);
  device_ = std::move(device);
  pool_ = std::move(pool);
}

Executor::Binding Executor::bind(const Program::Step& step, int users) const {
  Views views = {.output = step.output.view};
  for (const Program::Argument& input : step.inputs) views.inputs.push_back(input.view);
  Binding binding = {std::vector(users, views)};
  if (step.action == Action::launches) return binding;
  for (const ops::Packing& packing : step.weights) {
    binding.owners.push_back(program_->weight_cache->get(packing));
    binding.weights.push_back(binding.owners.back().get());
  }
  return binding;
}

std::byte* Executor::resolve(const Address& address, const Binding& binding) const {
  const void* base = nullptr;
  switch (address.space) {
    using enum Address::Space;
    case none:
      break;
    case arena:
      base = arena_;
      break;
    case input:
      base = inputs_[address.index].data;
      break;
    case output:
      base = outputs_[address.index].data;
      break;
    case weights:
      base = binding.weights[address.index];
      break;
  }
  // Views have no const form, but the planner never makes an input or weights a step's output.
  return static_cast<std::byte*>(const_cast<void*>(base)) + address.offset;
}

const Executor::Views& Executor::views_for(size_t index, int64_t strip, int thread) {
  const Program::Step& step = program_->steps[index];
  Binding& binding = bindings_[index];
  const auto data_of = [&](const Program::Argument& argument) {
    return resolve(argument.address, binding) + argument.offset_in(strip, thread);
  };
  Views& views = binding.views[thread];
  for (size_t i = 0; i < step.inputs.size(); ++i) views.inputs[i].data = data_of(step.inputs[i]);
  views.output.data = data_of(step.output);
  return views;
}

void Executor::call_kernel(size_t index, const Views& views, const ops::Box& box,
                           int thread) const {
  const Program::Step& step = program_->steps[index];
  std::byte* scratch = arena_ + step.scratch.offset + thread * step.scratch_bytes;
  step.kernel({views.inputs, views.output, bindings_[index].weights, scratch, box});
}

// A device has only been told what to do. For a caller who watches, it is waited for now and then.
void Executor::add_progress(Progress& progress, double share, int thread) {
  if (device_ && progress.is_watched()) unawaited_share_ += share;
  if (device_ && unawaited_share_ >= kMostUnawaitedShare) {
    unawaited_share_ = 0;
    device_->wait();
  }
  progress.add(share, thread);
}

void Executor::run_whole(size_t index, Progress& progress) {
  const Program::Step& step = program_->steps[index];
  progress.check();
  switch (step.action) {
    case Action::none:
      return;
    case Action::host_kernel: {
      if (device_) device_->wait();
      const Clock::time_point start = Clock::now();
      const Views& views = views_for(index, 0, 0);
      const int64_t boxes = step.tiling.count();
      pool_->run(boxes, [&](int64_t box, int thread) {
        progress.check();
        call_kernel(index, views, step.tiling.box(box), thread);
        progress.add(step.share / static_cast<double>(boxes), thread);
      });
      step_times_[index] = Clock::now() - start;
      return;
    }
    case Action::launches:
      device_->launch(index);
      break;
    case Action::upload:
      device_->upload(index, resolve(step.inputs[0].address, bindings_[index]));
      break;
    case Action::download:
      device_->download(index, resolve(step.output.address, bindings_[index]));
      break;
  }
  add_progress(progress, step.share, 0);
}

// With threads apart there is one box, which the piece's own thread computes.
void Executor::run_window(size_t index, const Window& window, int thread) {
  const Program::Step& step = program_->steps[index];
  const Clock::time_point start = Clock::now();
  if (device_) {
    if (step.action == Action::none) return;
    const Program::Argument& host = step.action == Action::upload ? step.inputs[0] : step.output;
    const bool transfers = step.action != Action::launches;
    device_->run_window(index, window,
                        transfers ? resolve(host.address, bindings_[index]) : nullptr);
    return;
  }
  const Views& views = views_for(index, window.strip, thread);
  pool_->run(step.tiling.count(), [&](int64_t part, int helper) {
    const ops::Box box = box_of(step, window, part);
    if (box.pixels() > 0 && !box.channels.empty()) call_kernel(index, views, box, thread + helper);
  });
  bindings_[index].views[thread].time += Clock::now() - start;
}

void Executor::run_sweep(const Sweep& sweep, Progress& progress) {
  const Clock::time_point start = Clock::now();
  const auto run_piece = [&](int64_t piece, int thread) {
    for_each_window(sweep, piece, [&](int64_t index, const Window& window) {
      progress.check();
      run_window(index, window, thread);
      const auto pixels = static_cast<double>(window.rows.size() * window.columns.size());
      add_progress(progress, program_->steps[index].share * pixels, thread);
    });
  };
  if (sweep.threads_apart) {
    pool_->run(sweep.pieces(), run_piece);
  } else {
    for (int64_t piece = 0; piece < sweep.pieces(); ++piece) run_piece(piece, 0);
  }
  share_out_time(sweep.steps, Clock::now() - start);
}

// Each step gets the part of a sweep's time that the threads spent on it.
void Executor::share_out_time(ops::Range steps, std::chrono::nanoseconds total) {
  const auto times = std::span(step_times_).subspan(steps.begin, steps.size());
  std::chrono::duration<double> spent = std::chrono::nanoseconds(1);
  for (size_t i = 0; i < times.size(); ++i) {
    times[i] = {};
    for (Views& views : bindings_[steps.begin + i].views) times[i] += std::exchange(views.time, {});
    spent += times[i];
  }
  for (auto& time : times)
    time = std::chrono::round<std::chrono::nanoseconds>(time / spent * total);
}

void Executor::run_steps(Progress& progress) {
  auto sweep = program_->sweeps.begin();
  for (int64_t index = 0; index < std::ssize(bindings_);) {
    if (sweep != program_->sweeps.end() && sweep->steps.begin == index) {
      run_sweep(*sweep, progress);
      index = sweep++->steps.end;
    } else {
      in_context(program_->report.steps[index].name, [&] { run_whole(index, progress); });
      ++index;
    }
  }
}

void Executor::run(std::span<const InputView> inputs, std::span<const OutputView> outputs,
                   const RunControl& control, std::byte* lent_arena) {
  checks_.check(inputs, outputs);
  prepare();

  arena_ = loans_.arena ? lent_arena : own_arena_.data();
  inputs_ = inputs;
  outputs_ = outputs;
  Progress progress(control);
  if (device_) device_->begin(inputs, outputs);
  try {
    run_steps(progress);
  } catch (...) {
    // The device must have let go of the caller's tensors by the time the caller hears of it.
    if (device_) device_->wait();
    throw;
  }
  if (device_) device_->end(step_times_);
  progress.finish();
}

}  // namespace inlay::runtime
