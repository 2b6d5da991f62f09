// NumPy's .npy files: a signature, a version, a Python dictionary as text, then the elements.

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "inlay/tensor_view.h"
#include "inlay/types.h"

namespace inlay {

// An array on disk, in any format version, element order or byte order. Errors name the file.
class NpyFile {
 public:
  static constexpr std::string_view kSignature = "\x93NUMPY";

  // Reads the header, and checks that the elements are all there.
  explicit NpyFile(std::filesystem::path path);

  DType dtype() const { return dtype_; }
  const Sizes& sizes() const { return sizes_; }

  // Whether read() can give this type: the file's own, or f32 for f64, which is NumPy's default.
  bool readable_as(DType dtype) const {
    return dtype == dtype_ || (dtype == DType::f32 && dtype_ == DType::f64);
  }

  // Fills `into` in row-major order, without holding a second copy of the array.
  void read(OutputView into) const;

  // What precedes the elements in the file of such a tensor. Refuses a type that NumPy lacks.
  static std::string header(const TensorType& type);

 private:
  void parse(std::string_view dictionary);

  std::filesystem::path path_;
  DType dtype_ = DType::f32;
  Sizes sizes_;
  bool big_endian_ = false;
  bool fortran_order_ = false;
  uint64_t offset_ = 0;  // Of the first element.
};

}  // namespace inlay
