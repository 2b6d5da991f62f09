// Tensors to and from NumPy's .npy and .npz files, converted on the way rather than copied.

#pragma once

#include <string>

#include "inlay/npy_file.h"
#include "tools/cli/files/tensor.h"
#include "tools/cli/files/zip_writer.h"

namespace inlay::cli {

// `quantize` is InputOptions::quantize, and `name` is the file's, for messages.
Tensor read_array(const NpyFile& file, const std::string& name, const TensorInfo& input,
                  bool quantize);

// Makes the bytes of a .npy file.
class ArrayEncoder {
 public:
  // The type to write, which the tensor is converted to. Refuses one that NumPy lacks.
  explicit ArrayEncoder(const TensorType& type)
      : dtype_(type.dtype), header_(NpyFile::header(type)) {}

  void encode(const Tensor& tensor, const ByteSink& sink) const;

 private:
  DType dtype_;
  std::string header_;
};

}  // namespace inlay::cli
