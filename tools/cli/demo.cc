// `inlay demo`: doubles the size of a picture with the network that the program carries.

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "inlay/model.h"
#include "tools/cli/commands.h"
#include "tools/cli/files/interrupts.h"
#include "tools/cli/files/tensor_file.h"
#include "tools/cli/plan_pictures.h"
#include "tools/cli/progress_bar.h"
#include "tools/cli/workload.h"

namespace inlay::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kUpscaler =
#include "tools/cli/upscaler.onnx.inc"
    ""sv;

constexpr std::string_view kSample =
#include "tools/cli/sample.png.inc"
    ""sv;

}  // namespace

DemoReport demo(const Request& request) {
  const Model model = Model::load(std::as_bytes(std::span(kUpscaler)));
  const TensorInfo input = model.inputs().front();
  std::vector<Tensor> inputs;
  inputs.push_back(request.picture.empty() ? decode_tensor(kSample, input, {})
                                           : read_tensor(request.picture, input, {}));

  PlanOptions options = request.planning;
  options.shapes[input.name] = inputs.front().sizes();
  const Plan plan = model.plan(options);
  const TensorInfo& output = plan.outputs().front();
  TensorWriter writer(request.upscaled, output, model.outputs().front().type.shape, {});
  const std::filesystem::path page =
      request.html.empty() ? request.upscaled.parent_path() / "inlay-demo.html" : request.html;
  PlanPictures pictures(page, request.svg);

  Session session(plan);
  Workload workload(session, inputs, request.planning.opencl);
  const Milliseconds run_time = workload.run(ProgressBar().follow());
  const DeferInterrupts deferral;
  writer.write(workload.outputs().front());
  pictures.write(plan.report(), {.title = "Demo upscaler"});
  writer.commit();
  return {.input = plan.inputs().front(),
          .run = {.outputs = {{.tensor = output, .path = request.upscaled}}, .run_time = run_time},
          .plan = plan.report(),
          .page = page};
}

}  // namespace inlay::cli
