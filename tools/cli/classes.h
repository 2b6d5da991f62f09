// Reading a classifier's output as a ranking.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "inlay/types.h"
#include "tools/cli/commands.h"
#include "tools/cli/files/tensor.h"

namespace inlay::cli {

// Does what --top and --labels ask for, which may be nothing.
class Ranker {
 public:
  explicit Ranker(const Request& request);

  bool wanted() const { return top_ > 0; }

  // Refuses an output that is not one score for each label.
  void check(const TensorInfo& output) const;

  // The highest first. Of equal scores, the lower index wins.
  std::vector<RankedClass> rank(const Tensor& scores) const;

 private:
  int64_t top_;
  std::string labels_path_;
  std::vector<std::string> labels_;
};

}  // namespace inlay::cli
