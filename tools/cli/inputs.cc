#include "tools/cli/inputs.h"

#include "tools/cli/arguments.h"
#include "tools/cli/files/errors.h"
#include "tools/cli/files/tensor_file.h"

namespace inlay::cli {

GivenInputs read_inputs(const Request& request, const std::vector<TensorInfo>& declared) {
  const Bindings shapes = bind_arguments(request.shapes, declared, "input");
  const Bindings files = bind_arguments(request.inputs, declared, "input");

  GivenInputs given{.planning = request.planning};
  given.tensors.resize(declared.size());
  for (size_t i = 0; i < declared.size(); ++i) {
    TensorInfo input = declared[i];
    const std::optional<std::string>& shape = shapes[i];
    if (shape) {
      // A picture is held to this shape as it would be to one that the model fixes.
      input.type.shape = to_shape(given.planning.shapes[input.name] = parse_sizes(*shape));
    }
    if (const std::optional<std::string>& file = files[i]) {
      const Tensor& tensor = given.tensors[i].emplace(read_tensor(*file, input, request.reading));
      if (shape && tensor.type().shape != input.type.shape) {
        refuse("{}: its shape is {}, but --shape says {}", *file, to_string(tensor.sizes()),
               *shape);
      }
      given.planning.shapes[input.name] = tensor.sizes();
    }
  }
  return given;
}

}  // namespace inlay::cli
