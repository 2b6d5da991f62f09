// A tensor that owns its elements.

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "inlay/tensor_view.h"
#include "inlay/types.h"

namespace inlay::cli {

// Dense and row-major. It cannot be copied, and its elements start out unset, so that its pages
// cost nothing until they are written.
class Tensor {
 public:
  Tensor(DType dtype, Sizes sizes)
      : dtype_(dtype),
        sizes_(std::move(sizes)),
        byte_count_(byte_count(type())),
        data_(std::make_unique_for_overwrite<std::byte[]>(byte_count_)) {}
  explicit Tensor(const TensorType& type) : Tensor(type.dtype, to_sizes(type.shape)) {}

  DType dtype() const { return dtype_; }
  const Sizes& sizes() const { return sizes_; }
  TensorType type() const { return {.dtype = dtype_, .shape = to_shape(sizes_)}; }

  template <class T>
  std::span<T> elements() {
    return {reinterpret_cast<T*>(data_.get()), byte_count_ / sizeof(T)};
  }
  template <class T>
  std::span<const T> elements() const {
    return {reinterpret_cast<const T*>(data_.get()), byte_count_ / sizeof(T)};
  }

  // Valid until the tensor moves.
  InputView as_input() const { return {data_.get(), dtype_, sizes_}; }
  OutputView as_output() { return {data_.get(), dtype_, sizes_}; }

 private:
  DType dtype_;
  Sizes sizes_;
  size_t byte_count_;
  std::unique_ptr<std::byte[]> data_;
};

}  // namespace inlay::cli
