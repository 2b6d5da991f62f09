#include "runtime/planner/planner.h"

#include <fmt/format.h>

#include <utility>

#include "base/logging.h"
#include "graph/passes/passes.h"
#include "graph/signature.h"
#include "ops/reference/reference.h"
#include "runtime/planner/budget.h"
#include "runtime/planner/lower.h"
#include "runtime/planner/order.h"

namespace inlay::runtime {
namespace {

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
  const Machine machine = Machine::of(options);
  const bool tuned = options.backend != Backend::reference;

  graph::Graph graph =
      graph::lower_layouts(graph::specialize(model, options.shapes, ops::reference::evaluate));
  if (tuned) graph = graph::simplify(graph);
  const std::vector<graph::Chain> chains =
      tuned ? order_branches(graph, graph::fuse_chains(graph)) : unfused(graph);

  const auto lower_with = [&](Thrift thrift) {
    Chooser chooser(machine, options.methods, thrift);
    Schedule schedule = lower(graph, chains, machine, chooser);
    chooser.check_all_forced_were_used();
    return Lowered{std::move(schedule), chooser.next_price()};
  };
  Program program = fit(lower_with, machine, options);
  program.inputs = graph::inputs_of(graph);
  program.outputs = graph::outputs_of(graph);
  program.report.threads = machine.threads;
  program.report.instruction_set = machine.main().instruction_set;
  program.report.device = machine.device_name;
  program.connection = machine.connection;
  program.input_memory = machine.input_memory;
  program.output_memory = machine.output_memory;
  program.weight_cache = std::move(weight_cache);
  log_steps(program.report);
  return program;
}

}  // namespace inlay::runtime
