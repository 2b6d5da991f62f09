#include "runtime/tuner.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "base/logging.h"
#include "ops/opencl/driver/queue.h"
#include "ops/opencl/driver/tuning.h"
#include "ops/opencl/launch.h"
#include "runtime/executor.h"

namespace inlay::runtime {
namespace {

using ops::opencl::Decision;
using ops::opencl::Tuning;
using std::chrono::nanoseconds;

// Enough for a steady median, and nothing beside the time that a trial takes to compile.
constexpr int kRuns = 21;

// In the last third of the trials, what has been measured counts as this much slower. That lets
// other methods, and other ways to join layers, have their turn.
constexpr double kHandicap = 1.3;

// Floats are random, since a device can be faster on zeros. Integers may be indices, and stay 0.
std::vector<float> filled(const TensorType& type) {
  std::vector<float> words(ceil_div(byte_count(type), size_of(DType::f32)));
  if (type.dtype != DType::f32) return words;
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same on every run.
  std::ranges::generate(words,
                        [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  return words;
}

template <class TensorView>
struct Tensors {
  explicit Tensors(const std::vector<TensorInfo>& tensors) {
    for (const auto& [name, type] : tensors) {
      views.emplace_back(elements.emplace_back(filled(type)).data(), type.dtype,
                         sizes.emplace_back(to_sizes(type.shape)));
    }
  }

  std::deque<std::vector<float>> elements;
  std::deque<Sizes> sizes;
  std::vector<TensorView> views;
};

// The median of each step on the device, and zero for the others.
std::vector<nanoseconds> time_steps(const std::shared_ptr<const Program>& program) {
  const Tensors<InputView> inputs(program->inputs);
  const Tensors<OutputView> outputs(program->outputs);
  Executor executor(program);
  std::vector<std::vector<nanoseconds>> times(program->steps.size());
  for (int run = 0; run < kRuns; ++run) {
    executor.run(inputs.views, outputs.views);
    for (size_t i = 0; i < times.size(); ++i) times[i].push_back(executor.step_times()[i]);
  }
  std::vector<nanoseconds> medians(times.size());
  for (size_t i = 0; i < times.size(); ++i) {
    std::ranges::sort(times[i]);
    if (program->steps[i].action == Action::launches) medians[i] = times[i][kRuns / 2];
  }
  return medians;
}

class Tuner {
 public:
  Tuner(const std::function<Program(const PlanOptions&)>& plan, PlanOptions options, Tuning known)
      : plan_(plan), options_(std::move(options)), measured_(std::move(known)) {}
  Tuner(const Tuner&) = delete;
  Tuner& operator=(const Tuner&) = delete;
  ~Tuner() {
    std::error_code ignored;
    std::filesystem::remove(*options_.opencl.tuning, ignored);
  }

  const Tuning& measured() const { return measured_; }

  // Runs the plan that follows `tuning`, and returns its time.
  nanoseconds run(const Tuning& tuning) {
    const auto program = std::make_shared<const Program>(plan_with(tuning));
    const std::vector<nanoseconds> times = time_steps(program);
    nanoseconds total{};
    std::map<std::pair<std::string, std::string>, std::vector<double>> seen;
    for (size_t i = 0; i < times.size(); ++i) {
      total += times[i];
      const auto& launches = program->steps[i].launches;
      for (const auto& launch : launches) {
        if (launch->decision.problem.empty()) continue;
        seen[{launch->decision.problem, launch->decision.variant}].push_back(
            static_cast<double>(times[i].count()) / static_cast<double>(launches.size()));
      }
    }
    for (auto& [key, all] : seen) {
      std::ranges::sort(all);
      measured_[key.first][key.second] = std::max(all[all.size() / 2], 1.0);
    }
    return total;
  }

  // The plan that looks best, with each step on its likeliest untried variant. That is given the
  // time of the one that it replaces, so that the steps stay the same. Empty if none is left.
  Tuning next_trial(Tuning tuning, double handicap) {
    for (auto& [problem, timings] : tuning) {
      for (auto& [variant, time] : timings) time *= handicap;
    }
    bool any = false;
    const Program program = plan_with(tuning);
    for (const Program::Step& step : program.steps) {
      for (const auto& launch : step.launches) {
        const Decision& decision = launch->decision;
        const auto untried =
            std::ranges::find_if(decision.variants, [&](const std::string& variant) {
              return !measured_[decision.problem].contains(variant);
            });
        if (untried == decision.variants.end()) continue;
        tuning[decision.problem] = {{*untried, decision.nanoseconds}};
        any = true;
      }
    }
    return any ? tuning : Tuning();
  }

 private:
  Program plan_with(const Tuning& tuning) const {
    ops::opencl::write_tuning(tuning, *options_.opencl.tuning);
    return plan_(options_);
  }

  const std::function<Program(const PlanOptions&)>& plan_;
  PlanOptions options_;
  Tuning measured_;
};

}  // namespace

Tuned tune(const std::function<Program(const PlanOptions&)>& plan, PlanOptions options,
           int trials) {
  require(options.backend == Backend::opencl, "only the opencl back end can be tuned");
  const ops::opencl::Connection connection(options.opencl);  // It keeps the device open.
  Tuned tuned = {tuning_file(connection.device->properties(), options.opencl)};
  require(!tuned.file.empty(), "tuning needs a file for its results: name one, or a kernel cache");
  const Tuning known = ops::opencl::read_tuning(tuned.file);

  options.opencl.inputs_on_device = options.opencl.outputs_on_device = false;
  options.opencl.profile = true;
  options.opencl.kernel_cache = "";  // Most of these kernels will never be wanted again.
  options.opencl.tuning = fmt::format("{}.{}", tuned.file.string(), getpid());
  Tuner tuner(plan, std::move(options), known);
  tuned.before = tuner.run(known);
  for (int trial = 0; trial < trials; ++trial) {
    const bool explores = 3 * trial >= 2 * trials;
    const Tuning next =
        explores ? tuner.next_trial(tuner.measured(), kHandicap) : tuner.next_trial(known, 1);
    if (next.empty()) continue;
    const nanoseconds time = tuner.run(next);
    log(LogLevel::info,
        fmt::format("trial {} of {} took {} ns", ++tuned.trials, trials, time.count()));
  }

  const Tuning best = tuner.measured();
  tuned.after = std::min(tuner.run(best), tuned.before);
  if (tuned.after < tuned.before) ops::opencl::write_tuning(best, tuned.file);
  return tuned;
}

}  // namespace inlay::runtime
