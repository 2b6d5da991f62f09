#include "ops/opencl/driver/tuning.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <span>
#include <sstream>

#include "inlay/output_file.h"

namespace inlay::ops::opencl {

namespace fs = std::filesystem;

fs::path tuning_file(const Properties& device, const OpenClOptions& options) {
  if (options.tuning) return *options.tuning;
  const KernelCache cache(options.kernel_cache);
  std::string name = device.name;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return cache.enabled() ? cache.folder() / (name + ".tuning") : fs::path();
}

Tuning read_tuning(const fs::path& file) {
  Tuning tuning;
  std::ifstream text(file);
  for (std::string line; std::getline(text, line);) {
    std::istringstream fields(line);
    std::string problem;
    std::string variant;
    double nanoseconds = 0;
    std::getline(std::getline(fields, problem, '\t'), variant, '\t') >> nanoseconds;
    if (fields && nanoseconds > 0) tuning[problem][variant] = nanoseconds;
  }
  return tuning;
}

void write_tuning(const Tuning& tuning, const fs::path& file) {
  std::string text;
  for (const auto& [problem, timings] : tuning) {
    for (const auto& [variant, nanoseconds] : timings) {
      text += fmt::format("{}\t{}\t{:.0f}\n", problem, variant, nanoseconds);
    }
  }
  std::error_code reported_by_the_file;
  fs::create_directories(file.parent_path(), reported_by_the_file);
  OutputFile output(file);
  output.write(std::as_bytes(std::span(text)));
  output.commit();
}

}  // namespace inlay::ops::opencl
