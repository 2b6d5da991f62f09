// The files that --html and --svg ask for.

#pragma once

#include <filesystem>
#include <optional>

#include "inlay/output_file.h"
#include "inlay/plan_report.h"
#include "tools/viewer/viewer.h"

namespace inlay::cli {

class PlanPictures {
 public:
  // Checks that the paths can be written, before any long work. An empty one is not wanted.
  PlanPictures(const std::filesystem::path& html, const std::filesystem::path& svg);

  // Replaces the files, once both are complete.
  void write(const PlanReport& plan, const viewer::Annotations& annotations);

 private:
  std::optional<OutputFile> html_;
  std::optional<OutputFile> svg_;
};

}  // namespace inlay::cli
