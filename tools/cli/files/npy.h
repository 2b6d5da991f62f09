// NumPy's .npy files: a signature, a version, a Python dictionary as text, then the elements.

#pragma once

#include <string>
#include <string_view>

#include "inlay/types.h"
#include "tools/cli/files/input_file.h"
#include "tools/cli/files/tensor.h"

namespace inlay::cli {

inline constexpr std::string_view kNpySignature = "\x93NUMPY";

// Reads an array for `input`: any format version, element order or byte order. Its type must be
// the input's, except that f64, NumPy's default, is rounded to f32. Its shape is the file's.
Tensor read_npy(InputFile& file, const TensorInfo& input);

// What precedes the elements in the file of such a tensor. Refuses a type that NumPy lacks.
std::string npy_header(const TensorType& type);

}  // namespace inlay::cli
