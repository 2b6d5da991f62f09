#include "runtime/planner/planner.h"

#include <utility>

#include "base/fail.h"
#include "base/logging.h"
#include "graph/passes/passes.h"
#include "graph/signature.h"
#include "ops/cpu/backend.h"
#include "ops/fallback.h"
#include "ops/reference/reference.h"
#include "runtime/planner/lower.h"
#include "runtime/planner/place.h"
#include "runtime/planner/share.h"
#include "runtime/thread_pool.h"

namespace inlay::runtime {
namespace {

constexpr int kMaxThreads = 1024;

std::vector<graph::Chain> unfused(const graph::Graph& graph) {
  std::vector<graph::Chain> chains;
  for (const graph::Node& node : graph.nodes()) chains.push_back({&node});
  return chains;
}

void log_steps(const PlanReport& report) {
  for (const StepReport& step : report.steps) {
    log(LogLevel::debug, fmt::format("{}: {}, as {}", step.name, step.method, step.reason));
  }
  log(LogLevel::info,
      fmt::format("planned {} steps in {} bytes, for {} on {} thread(s)", report.steps.size(),
                  report.memory.total_bytes, report.instruction_set, report.threads));
}

}  // namespace

Program plan(const graph::Graph& model, const PlanOptions& options,
             std::shared_ptr<WeightCache> weight_cache) {
  require(options.threads >= 0 && options.threads <= kMaxThreads,
          "cannot use {} threads: ask for 1 to {}, or 0 for one on each CPU", options.threads,
          kMaxThreads);
  const bool tuned = options.backend == Backend::cpu;
  const int threads = !tuned ? 1 : options.threads > 0 ? options.threads : usable_cpus();
  const ops::Backend backend =
      tuned ? ops::cpu::backend(options.instruction_set) : ops::reference_backend();

  graph::Graph graph =
      graph::lower_layouts(graph::specialize(model, options.shapes, ops::reference::evaluate));
  if (tuned) graph = graph::simplify(graph);

  Chooser chooser(backend, options.methods);
  Schedule schedule =
      lower(graph, tuned ? graph::fuse_chains(graph) : unfused(graph), backend, chooser, threads);
  chooser.check_all_forced_were_used();
  elide_copies(schedule);
  overwrite_inputs(schedule);

  Program program = place(std::move(schedule), threads);
  program.inputs = graph::inputs_of(graph);
  program.outputs = graph::outputs_of(graph);
  program.report.threads = threads;
  program.report.instruction_set = backend.instruction_set;
  program.weight_cache = std::move(weight_cache);
  log_steps(program.report);
  return program;
}

}  // namespace inlay::runtime
