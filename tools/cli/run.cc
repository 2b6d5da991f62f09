// `inlay run`: one inference, from files to files.

#include <filesystem>
#include <map>
#include <set>
#include <system_error>
#include <utility>

#include "inlay/model.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/files/errors.h"
#include "tools/cli/files/tensor_file.h"
#include "tools/cli/inputs.h"
#include "tools/cli/workload.h"

namespace inlay::cli {
namespace {

std::vector<Tensor> require_all(GivenInputs& given, const std::vector<TensorInfo>& declared) {
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < declared.size(); ++i) {
    std::optional<Tensor>& tensor = given.tensors[i];
    if (!tensor) {
      refuse("input '{0}' ({1}) has no file; add -i {0}=FILE", declared[i].name,
             to_string(declared[i].type));
    }
    tensors.push_back(std::move(*tensor));
  }
  return tensors;
}

void require_distinct(const Bindings& paths) {
  std::set<std::filesystem::path> seen;
  for (const std::optional<std::string>& path : paths) {
    if (!path) continue;
    std::error_code unreachable;  // Opening the file will say so.
    const auto file = weakly_canonical(std::filesystem::current_path() / *path, unreachable);
    if (!unreachable && !seen.insert(file).second) {
      refuse("{} is given for two outputs; each needs a file of its own", *path);
    }
  }
}

PixelFormat output_format(const Request& request) {
  const PixelFormat& input = request.reading.format;
  return {.order = input.order,
          .scale = request.output_scale.value_or(input.scale),
          .mean = request.output_mean,
          .deviation = request.output_deviation};
}

}  // namespace

RunReport run(const Request& request) {
  const Model model = Model::load(request.model);
  const std::vector<TensorInfo> declared_outputs = model.outputs();
  const Bindings paths = bind_arguments(request.outputs, declared_outputs, "output");
  require_distinct(paths);

  GivenInputs given = read_inputs(request, model.inputs());
  std::vector<Tensor> inputs = require_all(given, model.inputs());
  const Plan plan = model.plan(given.planning);

  RunReport report;
  std::map<size_t, TensorWriter> writers;  // By the output's index.
  for (size_t i = 0; i < paths.size(); ++i) {
    if (const std::optional<std::string>& path = paths[i]) {
      TensorInfo output = plan.outputs()[i];
      if (request.dequantize && output.type.quantization) {
        output.type = {DType::f32, output.type.shape};
      }
      writers.try_emplace(i, *path, output, declared_outputs[i].type.shape, output_format(request));
      report.outputs.push_back({.tensor = output, .path = *path});
    }
  }

  Workload workload(plan, std::move(inputs), request.planning.opencl);
  report.run_time = workload.run();

  // No file is replaced until all are written.
  const std::vector<Tensor>& outputs = workload.outputs();
  for (auto& [index, writer] : writers) writer.write(outputs[index]);
  for (auto& [index, writer] : writers) writer.commit();
  return report;
}

}  // namespace inlay::cli
