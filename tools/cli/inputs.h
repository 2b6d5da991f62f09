// What a request says about a model's inputs: their shapes, and the files that hold their values.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inlay/plan.h"
#include "inlay/plan_options.h"
#include "inlay/types.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/files/tensor.h"

namespace inlay::cli {

// The files of one inference.
struct InputFiles {
  Bindings paths;
  std::string first;  // The one that tells it from the others; empty if there is no file at all.
};

// A named file is part of every inference. The others go to the inputs that are left, and when
// those are full, the next inference begins. A .npz file fills as many as it has arrays.
std::vector<InputFiles> group_input_files(const Request& request,
                                          const std::vector<TensorInfo>& declared);

struct GivenInputs {
  PlanOptions planning;                        // With the shapes of --shape and of the files.
  std::vector<std::optional<Tensor>> tensors;  // In the model's order; none where no file is given.
};

GivenInputs read_inputs(const Request& request, const std::vector<TensorInfo>& declared,
                        const InputFiles& files);

// The same for a command that makes one inference.
GivenInputs read_inputs(const Request& request, const std::vector<TensorInfo>& declared);

// Takes the given tensors, and makes up the same values each time for the rest.
std::vector<Tensor> seed_missing(GivenInputs& given, const Plan& plan);

}  // namespace inlay::cli
