// NumPy's .npy files: a signature, a version, a Python dictionary as text, then the elements.
// A .npz file is a zip archive of them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inlay/tensor_view.h"
#include "inlay/types.h"

namespace inlay {

// An array on disk, in any format version, element order or byte order. Errors name the file.
class NpyFile {
 public:
  static constexpr std::string_view kSignature = "\x93NUMPY";
  static constexpr std::string_view kArchiveSignature = "PK";

  // Reads the header, and checks that the elements are all there. With `array`, the file is a .npz,
  // compressed or not, that holds an array of that name.
  explicit NpyFile(std::filesystem::path path, std::optional<std::string> array = {});

  // The names of the arrays in a .npz file, in its order.
  static std::vector<std::string> arrays_in(const std::filesystem::path& path);

  DType dtype() const { return dtype_; }
  const Sizes& sizes() const { return sizes_; }

  // Whether read() can give this type: the file's own, or f32 for f64, which is NumPy's default.
  bool readable_as(DType dtype) const {
    return dtype == dtype_ || (dtype == DType::f32 && dtype_ == DType::f64);
  }

  // Fills `into` in row-major order, without holding a second copy of the array.
  void read(OutputView into) const;

  // Hands over each element of an array of floats, with its row-major index.
  void read_floats(const std::function<void(int64_t index, double value)>& take) const;

  // What precedes the elements in the file of such a tensor. Refuses a type that NumPy lacks.
  static std::string header(const TensorType& type);

 private:
  std::string name() const;
  void parse(std::string_view dictionary);

  // Some elements at a time, in the file's order and this machine's byte order.
  void read_chunks(const std::function<void(std::span<const std::byte>)>& take) const;

  std::filesystem::path path_;
  std::optional<std::string> array_;
  DType dtype_ = DType::f32;
  Sizes sizes_;
  bool big_endian_ = false;
  bool fortran_order_ = false;
};

}  // namespace inlay
