// What a request says about a model's outputs: which tensors, and the files that they go to.

#pragma once

#include <list>
#include <string>
#include <vector>

#include "inlay/model.h"
#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/cli/files/tensor_file.h"
#include "tools/cli/inputs.h"

namespace inlay::cli {

// The model, with each inner tensor that -o names as one more output.
Model with_named_outputs(const Model& model, const Request& request);

// Where each output goes, in each inference. "{}" in a path stands for the input file's name, and
// a .npz file with no NAME= takes all outputs that are left. Refuses a file that would be written
// twice.
std::vector<Bindings> output_paths(const Request& request, const std::vector<TensorInfo>& declared,
                                   const std::vector<InputFiles>& inferences);

// The files of one inference. Whatever can be refused is refused on construction.
class OutputFiles {
 public:
  OutputFiles(const Request& request, const Bindings& paths,
              const std::vector<TensorInfo>& declared, const Plan& plan);

  // No file is replaced until all are written.
  std::vector<WrittenOutput> write(const std::vector<Tensor>& outputs) &&;

 private:
  std::list<TensorWriter> writers_;
  std::vector<std::vector<size_t>> contents_;  // For each writer, the indices of its outputs.
  std::vector<WrittenOutput> written_;
};

}  // namespace inlay::cli
