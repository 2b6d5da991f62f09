#include "tools/cli/text_reports.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>

#include "tools/cli/terminal.h"

namespace inlay::cli {
namespace {

using enum Align;
using tools::describe_machine;

std::string format_time(Milliseconds time) { return fmt::format("{:.3f} ms", time.count()); }

std::string section(std::string_view title, const Table& table) {
  return fmt::format("{}\n{}", title, table.to_string());
}

std::string paragraphs(const std::vector<std::string>& parts) {
  return fmt::to_string(fmt::join(parts, "\n"));
}

Table tensor_table(const std::vector<TensorInfo>& tensors) {
  Table table({left, left});
  for (const TensorInfo& tensor : tensors) table.add_row({tensor.name, to_string(tensor.type)});
  return table;
}

enum class Reasons : uint8_t { shown, hidden };

Table step_table(const PlanReport& plan, Reasons reasons) {
  Table table({right, left, left, left, left});
  table.add_row({"#", "operator", "method", "result", "name"});
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    const StepReport& step = plan.steps[i];
    const bool off_device = !plan.device.empty() && step.backend != "opencl";
    table.add_row({std::to_string(i), step.op, step.method + (off_device ? " (CPU)" : ""),
                   step.output, step.name});
    if (reasons == Reasons::hidden) continue;
    if (step.nodes.size() > 1) {
      table.add_note(2, fmt::format("fuses {}", fmt::join(step.nodes, ", ")));
    }
    table.add_note(2, "why: " + step.reason);
    for (const RejectedMethod& rejected : step.rejected) {
      table.add_note(2, fmt::format("not {}: {}", rejected.method, rejected.reason));
    }
  }
  return table;
}

Table sweep_table(const PlanReport& plan) {
  Table table({left, left, right});
  table.add_row({"steps", "run over", "done twice"});
  for (const SweepReport& sweep : plan.sweeps) {
    table.add_row({fmt::format("{}-{}", sweep.first, sweep.last), tools::describe_bands(sweep),
                   fmt::format("{:.1f}%", 100 * sweep.recomputed)});
    table.add_note(1, "why: " + sweep.reason);
  }
  return table;
}

// Nothing, unless the model is quantised and some of its layers are not.
std::optional<Table> float_table(const PlanReport& plan) {
  std::optional<Table> table;
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    const StepReport& step = plan.steps[i];
    if (step.float_reason.empty()) continue;
    if (!table) table.emplace(std::vector{right, left, left});
    table->add_row({std::to_string(i), step.name, step.float_reason});
  }
  return table;
}

Table memory_table(const MemoryReport& memory) {
  const std::string verdict = tools::describe_excess(memory.arena_bytes, memory.lower_bound_bytes);
  Table table({left, right, left});
  table.add_row({"weights", format_bytes(memory.weights_bytes), "as packed"});
  table.add_row({"arena", format_bytes(memory.arena_bytes), "activations and scratch, " + verdict});
  table.add_row(
      {"  lower bound", format_bytes(memory.lower_bound_bytes), "the most alive at once"});
  table.add_row({"  unshared", format_bytes(memory.unshared_bytes), "if no bytes were reused"});
  table.add_row({"total", format_bytes(memory.total_bytes), "without inputs and outputs"});
  if (memory.device_bytes > 0) {
    table.add_row({"  on the device", format_bytes(memory.device_bytes), "the rest is the host's"});
  }
  return table;
}

Table profile_table(const std::vector<StepProfile>& profile) {
  Table table({right, right, right, right, left, left, left, left});
  table.add_row({"#", "ms", "share", "GFLOP/s", "operator", "method", "result", "name"});
  for (size_t i = 0; i < profile.size(); ++i) {
    const auto& [step, median, share, gflops] = profile[i];
    table.add_row({std::to_string(i), fmt::format("{:.3f}", median.count()),
                   fmt::format("{:.1f}%", 100 * share),
                   step.flops > 0 ? fmt::format("{:.1f}", gflops) : "", step.op, step.method,
                   step.output, step.name});
  }
  return table;
}

}  // namespace

std::string to_text(const DemoReport& report) {
  const WrittenOutput& output = report.run.outputs.front();
  const Shape& small = report.input.type.shape;  // NCHW.
  const Shape& large = output.tensor.type.shape;
  return paragraphs({
      section("Steps", step_table(report.plan, Reasons::hidden)),
      section("Memory", memory_table(report.plan.memory)),
      fmt::format("Upscaled {}x{} to {}x{} in {} ({})\nWrote {}\nOpen {} to explore the plan\n",
                  small[3].size, small[2].size, large[3].size, large[2].size,
                  format_time(report.run.run_time), describe_machine(report.plan),
                  printable(output.path), printable(report.page)),
  });
}

std::string to_text(const RunReport& report) {
  std::vector<std::string> parts;
  for (const Inference& inference : report.inferences) {
    if (inference.classes.empty()) continue;
    Table classes({right, right, left});
    for (const auto& [index, score, label] : inference.classes) {
      classes.add_row({fmt::format("{:.4f}", score), std::to_string(index), label});
    }
    parts.push_back(section(printable(inference.input), classes));
  }
  if (report.outputs.empty()) return paragraphs(parts);

  Table table({left, left, left});
  for (const auto& [tensor, path] : report.outputs) {
    table.add_row({tensor.name, to_string(tensor.type), path});
  }
  const size_t runs = report.inferences.size();
  parts.push_back(
      section(fmt::format("Ran {}in {}, and wrote", runs > 1 ? fmt::format("{} times ", runs) : "",
                          format_time(report.run_time)),
              table));
  return paragraphs(parts);
}

std::string to_text(const TuneReport& report) {
  if (report.after_ms == report.before_ms) {
    return fmt::format("None of {} trials beat {:.3f} ms\n", report.trials, report.before_ms);
  }
  return fmt::format("From {:.3f} to {:.3f} ms in {} trials. Wrote {}\n", report.before_ms,
                     report.after_ms, report.trials, printable(report.path));
}

std::string to_text(const ConvertReport& report) {
  return fmt::format("Wrote {}\n", printable(report.path));
}

std::string to_text(const InspectReport& report) {
  const ModelSummary& summary = report.summary;
  Table model({left, left});
  if (!summary.name.empty()) model.add_row({"name", summary.name});
  model.add_row({"parameters", fmt::to_string(fmt::group_digits(summary.parameters))});
  model.add_row({"weights", format_bytes(summary.weights_bytes)});
  Table operators({left, right});
  for (const auto& [op, count] : summary.operators) operators.add_row({op, std::to_string(count)});
  std::vector parts = {section("Model", model), section("Inputs", tensor_table(report.inputs)),
                       section("Outputs", tensor_table(report.outputs)),
                       section("Operators", operators)};
  if (!report.tensors.empty()) parts.push_back(section("Tensors", tensor_table(report.tensors)));
  return paragraphs(parts);
}

std::string to_text(const PlanReport& report) {
  std::vector parts = {section(fmt::format("Steps ({})", describe_machine(report)),
                               step_table(report, Reasons::shown))};
  if (!report.sweeps.empty()) parts.push_back(section("Sweeps", sweep_table(report)));
  if (const auto table = float_table(report)) parts.push_back(section("Stayed in float", *table));
  parts.push_back(section("Memory", memory_table(report.memory)));
  return paragraphs(parts);
}

std::string to_text(const PlannedModel& report) {
  return paragraphs({section("Inputs", tensor_table(report.inputs)),
                     section("Outputs", tensor_table(report.outputs)), to_text(report.plan)});
}

std::string to_text(const BenchReport& report) {
  Table times({left, right});
  times.add_row({"load", format_time(report.load)});
  times.add_row({"plan", format_time(report.planning)});
  times.add_row({"prepare", format_time(report.prepare)});
  times.add_row({"first run", format_time(report.first_run)});
  times.add_row({"fastest run", format_time(report.min)});
  times.add_row({fmt::format("median of {}", report.runs), format_time(report.median)});
  times.add_row({"slowest run", format_time(report.max)});

  Table memory({left, right});
  memory.add_row({"planned", format_bytes(report.plan.memory.total_bytes)});
  memory.add_row({"resident at start", format_bytes(report.start_rss_bytes)});
  memory.add_row({"resident at peak", format_bytes(report.peak_rss_bytes)});

  std::vector<std::string> parts;
  if (!report.profile.empty()) parts.push_back(section("Steps", profile_table(report.profile)));
  parts.push_back(section(fmt::format("Time ({})", describe_machine(report.plan)), times));
  parts.push_back(section("Memory", memory));
  return paragraphs(parts);
}

std::string to_text(const VerifyReport& report) {
  Table layers({right, left, left, left, left});
  Table outputs({right, left, left});
  for (const ComparedTensor& tensor : report.tensors) {
    const std::string difference = fmt::format("{:.1e}", tensor.difference.relative);
    const std::string verdict = tensor.agrees ? "agrees" : "DIFFERS";
    if (const auto& step = tensor.step) {
      layers.add_row({difference, verdict, step->op, step->method, step->name});
    } else {
      outputs.add_row({difference, verdict, tensor.name});
    }
  }
  return paragraphs({section("Layers, and their distance from the reference", layers),
                     section("Outputs of the plan as a whole", outputs)});
}

std::string to_text(const PackReport& report) {
  const Packing& packing = report.packing;
  Table table({left, right, left});
  table.add_row({"buffers", std::to_string(packing.offsets.size()), ""});
  table.add_row({"arena", std::to_string(packing.arena_bytes),
                 packing.optimal ? "bytes, the least possible" : "bytes; less may be possible"});
  table.add_row(
      {"lower bound", std::to_string(packing.lower_bound_bytes), "bytes, the most alive at once"});
  return section("Wrote " + printable(report.path), table);
}

std::string to_text(const DevicesReport& report) {
  Table table({left, left});
  table.add_row({"instruction sets", fmt::to_string(fmt::join(report.cpu.instruction_sets, ", "))});
  table.add_row({"usable CPUs", std::to_string(report.cpu.usable_cpus)});

  Table devices({right, left, left, right, left});
  int index = 0;
  for (const OpenClDevice& device : report.opencl) {
    devices.add_row({std::to_string(index++), device.name, device.gpu ? "GPU" : "not a GPU",
                     format_bytes(device.memory_bytes), device.tensor_cores ? "tensor cores" : ""});
    devices.add_note(1, fmt::format("{}, driver {}, {} compute units", device.platform,
                                    device.driver, device.compute_units));
  }
  return paragraphs({section("CPU", table), report.opencl.empty()
                                                ? printable(report.opencl_problem) + '\n'
                                                : section("OpenCL", devices)});
}

}  // namespace inlay::cli
