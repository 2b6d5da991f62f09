// Gives one session pictures of random widths, as a text recogniser gets them, and prints what a
// new width costs and whether memory grows.
//
//   replan MODEL [COUNT]     The model takes one f32 input, 1x3x48xWIDTH.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <fstream>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "inlay/inlay.h"

namespace {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int64_t kHeight = 48;
constexpr int64_t kNarrowest = 32;
constexpr int64_t kWidest = 640;
constexpr int kUsualCount = 2000;
constexpr int kReadings = 10;  // Of the resident size.

double resident_mebibytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmRSS:";) continue;
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

void measure(const inlay::Model& model, int count) {
  const std::string name = model.inputs().at(0).name;
  inlay::Session session(model.plan({.shapes = {{name, {1, 3, kHeight, kWidest}}}}));
  const auto elements = [&](const inlay::TensorInfo& tensor) {
    return static_cast<size_t>(inlay::element_count(inlay::to_sizes(tensor.type.shape)));
  };
  const std::vector<float> picture(elements(session.plan().inputs()[0]), 0.5F);
  std::vector<float> scores(elements(session.plan().outputs().at(0)));
  session.run({picture}, {scores});

  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
  std::uniform_int_distribution<int64_t> widths(kNarrowest, kWidest);
  std::vector<Milliseconds> times;
  times.reserve(count);
  std::cout << "resident MiB:";
  for (int i = 1; i <= count; ++i) {
    const Clock::time_point start = Clock::now();
    const inlay::Plan plan = session.reshape({{name, {1, 3, kHeight, widths(random)}}});
    session.prepare();
    times.emplace_back(Clock::now() - start);
    session.run({std::span(picture).first(elements(plan.inputs()[0]))},
                {std::span(scores).first(elements(plan.outputs()[0]))});
    if (i * kReadings % count < kReadings) std::cout << ' ' << resident_mebibytes() << std::flush;
  }
  std::ranges::sort(times);
  std::cout << "\nreshape and prepare, ms: median " << times[count / 2].count()
            << ", 99th percentile " << times[count * 99 / 100].count() << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 3) {
    std::cerr << "usage: replan MODEL [COUNT]\n";
    return 2;
  }
  std::cout << std::fixed;
  std::cout.precision(2);
  measure(inlay::Model::load(argv[1]), argc == 3 ? std::max(std::stoi(argv[2]), 1) : kUsualCount);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "replan: " << error.what() << '\n';
  return 1;
}
