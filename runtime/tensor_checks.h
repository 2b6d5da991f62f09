// Whether the tensors given to a run are those that its program was planned for.

#pragma once

#include <span>
#include <vector>

#include "inlay/tensor_view.h"
#include "runtime/program.h"

namespace inlay::runtime {

class TensorChecks {
 public:
  // The program must outlive this.
  explicit TensorChecks(const Program& program);

  // Like all of a run, it allocates nothing unless it throws.
  void check(std::span<const InputView> inputs, std::span<const OutputView> outputs) const;

 private:
  const Program& program_;
  std::vector<Sizes> input_sizes_;
  std::vector<Sizes> output_sizes_;
};

}  // namespace inlay::runtime
