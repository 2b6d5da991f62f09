// What a request says about a model's inputs: their shapes, and the files that hold their values.

#pragma once

#include <optional>
#include <vector>

#include "inlay/plan_options.h"
#include "inlay/types.h"
#include "tools/cli/commands.h"
#include "tools/cli/files/tensor.h"

namespace inlay::cli {

struct GivenInputs {
  PlanOptions planning;                        // With the shapes of --shape and of the files.
  std::vector<std::optional<Tensor>> tensors;  // In the model's order; none where no file is given.
};

GivenInputs read_inputs(const Request& request, const std::vector<TensorInfo>& declared);

}  // namespace inlay::cli
