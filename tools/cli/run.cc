// `inlay run`: inferences from files to files, all in one session.

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "inlay/model.h"
#include "tools/cli/classes.h"
#include "tools/cli/commands.h"
#include "tools/cli/files/errors.h"
#include "tools/cli/files/interrupts.h"
#include "tools/cli/inputs.h"
#include "tools/cli/outputs.h"
#include "tools/cli/progress_bar.h"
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

class Runner {
 public:
  explicit Runner(const Request& request)
      : request_(request),
        ranker_(request),
        model_(with_named_outputs(Model::load(request.model), request)),
        files_(group_input_files(request, model_.inputs())),
        paths_(output_paths(request, model_.outputs(), files_)),
        progress_(files_.size()) {
    if (request.outputs.empty() && !ranker_.wanted()) {
      refuse("say where the results go with -o FILE, or print the top classes with --top N");
    }
  }

  // Among several, a file that cannot be read or planned for is passed over, and reported last.
  // Any other failure would only repeat itself.
  RunReport run_all() && {
    for (size_t i = 0; i < files_.size(); ++i) {
      check_interrupt();
      if (const auto inputs = try_to_load(files_[i])) infer(i, *inputs);
    }
    if (!problems_.empty()) {
      report_.failure.emplace(worst_, fmt::format("{} of {} inputs failed:\n  {}", problems_.size(),
                                                  files_.size(), fmt::join(problems_, "\n  ")));
    }
    return std::move(report_);
  }

 private:
  // Reads the inputs, and gives the session their shapes.
  std::vector<Tensor> load(const InputFiles& files) {
    GivenInputs given = read_inputs(request_, model_.inputs(), files);
    std::vector<Tensor> inputs = require_all(given, model_.inputs());
    const auto plan = [&] {
      if (!session_) session_.emplace(model_.plan(given.planning));
      session_->reshape(given.planning.shapes);
    };
    files_.size() > 1 ? about_file(files.first, plan) : plan();
    return inputs;
  }

  std::optional<std::vector<Tensor>> try_to_load(const InputFiles& files) {
    try {
      return load(files);
    } catch (const Error& error) {
      if (files_.size() == 1) throw;
      worst_ = std::max(worst_, error.code());
      problems_.emplace_back(error.what());
      return std::nullopt;
    }
  }

  void infer(size_t index, const std::vector<Tensor>& inputs) {
    Session& session = session_.value();
    const Plan plan = session.plan();
    ranker_.check(plan.outputs().front());
    OutputFiles outputs(request_, paths_[index], model_.outputs(), plan);

    Workload workload(session, inputs, request_.planning.opencl);
    const Milliseconds time = workload.run(progress_.follow(index));
    const std::vector<Tensor>& results = workload.outputs();
    std::ranges::move(std::move(outputs).write(results), std::back_inserter(report_.outputs));
    report_.inferences.push_back({files_[index].first, time, ranker_.rank(results.front())});
    report_.run_time += time;
  }

  const Request& request_;
  Ranker ranker_;
  Model model_;
  std::vector<InputFiles> files_;  // For each inference.
  std::vector<Bindings> paths_;    // Likewise.
  ProgressBar progress_;
  std::optional<Session> session_;

  RunReport report_;
  std::vector<std::string> problems_;
  ErrorCode worst_ = ErrorCode::system;
};

}  // namespace

RunReport run(const Request& request) { return Runner(request).run_all(); }

}  // namespace inlay::cli
