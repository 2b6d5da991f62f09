// `inlay verify`: compares each step's result with the reference back end's.
//
// The steps' results are made outputs, which keeps each step's fusions and method but not the bands
// or the reuse of memory. So the plan is also run as it is, and its own outputs compared.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "inlay/model.h"
#include "tools/cli/commands.h"
#include "tools/cli/difference.h"
#include "tools/cli/inputs.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/workload.h"

namespace inlay::cli {
namespace {

// Well above what rounding adds up to in a deep network, and well below any real fault.
constexpr double kFloatTolerance = 1e-4;
constexpr double kHalfTolerance = 0.03;   // For 11 bits: f16 and tf32.
constexpr double kCoarseTolerance = 0.1;  // For 8 bits: bf16, or once a byte has rounded otherwise.

double usual_tolerance(const Model& model, Precision precision) {
  const auto is_half = [](const TensorInfo& tensor) { return tensor.type.dtype == DType::f16; };
  if (precision == Precision::bf16) return kCoarseTolerance;
  const bool halves = precision != Precision::f32 || std::ranges::any_of(model.tensors(), is_half);
  return halves ? kHalfTolerance : kFloatTolerance;
}

bool is_one_step(const Difference& difference, const TensorType& type) {
  return type.quantization && difference.relative > 0 &&
         std::abs(difference.actual - difference.expected) <
             1.5 * std::ranges::max(type.quantization->scales);
}

// The steps that compute one of the model's own tensors, in order, and then its outputs.
std::vector<ComparedTensor> tensors_to_compare(const Model& model, const PlanReport& plan) {
  std::set<std::string> unclaimed;
  for (const TensorInfo& tensor : model.tensors()) unclaimed.insert(tensor.name);
  for (const TensorInfo& tensor : model.outputs()) unclaimed.insert(tensor.name);
  std::vector<ComparedTensor> compared;
  for (const StepReport& step : plan.steps) {
    const std::string& name = plan.tensors[step.writes].name;
    if (step.method != "view" && unclaimed.erase(name) > 0) compared.push_back({name, step});
  }
  for (const TensorInfo& output : model.outputs()) compared.push_back({output.name});
  return compared;
}

// The same options, with each method held to what it was, where a name picks out its node alone.
PlanOptions with_same_methods(PlanOptions options, const Model& model, const PlanReport& plan) {
  std::map<std::string, int64_t> uses = model.summary().operators;
  for (const StepReport& step : plan.steps) {
    for (const std::string& node : step.nodes) ++uses[node];
  }
  for (const StepReport& step : plan.steps) {
    if (!step.rejected.empty() && uses[step.name] == 1) options.methods[step.name] = step.method;
  }
  options.max_memory = 0;
  return options;
}

// The outputs of one run.
using Results = std::map<std::string, Tensor>;

Results results_of(const Plan& plan, const std::vector<Tensor>& inputs,
                   const OpenClOptions& placement, const RunOptions& options) {
  Session session(plan);
  Workload workload(session, inputs, placement);
  workload.run(options);
  Results results;
  for (size_t i = 0; Tensor& tensor : workload.outputs()) {
    results.emplace(plan.outputs()[i++].name, std::move(tensor));
  }
  return results;
}

Error mismatch(const ComparedTensor& tensor) {
  const auto& [relative, position, actual, expected] = tensor.difference;
  const std::string figures = fmt::format(
      "'{}'[{}] is {:.7g} instead of {:.7g}, which is off by {:.2g} of the tensor's largest value; "
      "the tolerance is {:g}",
      tensor.name, fmt::join(position, ", "), actual, expected, relative, tensor.tolerance);
  if (!tensor.step) {
    return {ErrorCode::mismatch,
            fmt::format("each layer agrees with the reference, but the plan as a whole does not: "
                        "{}. Try --bands never",
                        figures)};
  }
  return {ErrorCode::mismatch,
          fmt::format("layer '{}' ({}, method {}) is the first to differ from the reference: {}",
                      tensor.step->name, tensor.step->op, tensor.step->method, figures)};
}

}  // namespace

VerifyReport verify(const Request& request) {
  const Model model = Model::load(request.model);
  GivenInputs given = read_inputs(request, model.inputs());
  const PlanOptions& options = given.planning;
  const Plan plan = model.plan(options);
  const std::vector<Tensor> inputs = seed_missing(given, plan);

  VerifyReport report{.tensors = tensors_to_compare(model, plan.report())};
  std::set<std::string> names;
  for (const ComparedTensor& tensor : report.tensors) names.insert(tensor.name);
  const Model opened = model.with_outputs({names.begin(), names.end()});

  ProgressBar progress(3);
  const Results whole = results_of(plan, inputs, options.opencl, progress.follow(0));
  const Results layers = results_of(opened.plan(with_same_methods(options, model, plan.report())),
                                    inputs, options.opencl, progress.follow(1));
  const Results reference =
      results_of(opened.plan({.shapes = options.shapes, .backend = Backend::reference}), inputs, {},
                 progress.follow(2));

  double tolerance = request.tolerance.value_or(usual_tolerance(model, options.precision));
  for (ComparedTensor& tensor : report.tensors) {
    const Tensor& expected = reference.at(tensor.name);
    tensor.difference =
        difference_between((tensor.step ? layers : whole).at(tensor.name), expected);
    const bool excused = !request.tolerance && is_one_step(tensor.difference, expected.type());
    if (excused) tolerance = kCoarseTolerance;
    tensor.tolerance = tolerance;
    tensor.agrees = excused || tensor.difference.relative <= tolerance;
    if (!tensor.agrees && !report.failure) report.failure = mismatch(tensor);
  }
  return report;
}

}  // namespace inlay::cli
