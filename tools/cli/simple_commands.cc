// `inlay convert`, `inspect`, `plan`, `tune` and `devices`: the commands that take no tensors.

#include "inlay/model.h"
#include "tools/cli/commands.h"
#include "tools/cli/files/errors.h"
#include "tools/cli/files/interrupts.h"
#include "tools/cli/inputs.h"
#include "tools/cli/plan_pictures.h"

namespace inlay::cli {

ConvertReport convert(const Request& request) {
  const std::filesystem::path& path = request.converted;
  if (path.extension() != ".inlay" && path.extension() != ".json") {
    refuse("{}: the name must end in .inlay or .json", path.string());
  }
  const Model model = Model::load(request.model);
  const DeferInterrupts deferral;
  model.save(path);
  return {.path = path};
}

InspectReport inspect(const Request& request) {
  const Model model = Model::load(request.model);
  return {.summary = model.summary(),
          .inputs = model.inputs(),
          .outputs = model.outputs(),
          .tensors = request.list_tensors ? model.tensors() : std::vector<TensorInfo>()};
}

PlannedModel plan(const Request& request) {
  PlanPictures pictures(request.html, request.svg);
  const Model model = Model::load(request.model);
  const Plan plan = model.plan(read_inputs(request, model.inputs()).planning);
  pictures.write(plan.report(), {.title = request.model.filename()});
  return {.inputs = plan.inputs(), .outputs = plan.outputs(), .plan = plan.report()};
}

TuneReport tune(const Request& request) {
  const Model model = Model::load(request.model);
  PlanOptions planning = read_inputs(request, model.inputs()).planning;
  planning.backend = Backend::opencl;
  return model.tune(planning, request.trials);
}

DevicesReport devices(const Request& /*request*/) {
  try {
    return {.cpu = cpu_info(), .opencl = opencl_devices()};
  } catch (const Error& error) {
    return {.cpu = cpu_info(), .opencl_problem = error.what()};
  }
}

}  // namespace inlay::cli
