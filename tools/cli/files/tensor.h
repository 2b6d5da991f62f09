// A tensor that owns its elements.

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "inlay/tensor_view.h"
#include "inlay/types.h"

namespace inlay::cli {

bool is_floating(DType dtype);  // Of the types that NumPy has.

// Dense and row-major. It cannot be copied, and its elements start out unset, so that its pages
// cost nothing until they are written.
class Tensor {
 public:
  Tensor(TensorType type, Sizes sizes);  // `sizes` take the place of the type's shape.
  Tensor(DType dtype, Sizes sizes) : Tensor(TensorType{dtype}, std::move(sizes)) {}
  explicit Tensor(const TensorType& type) : Tensor(type, to_sizes(type.shape)) {}

  const TensorType& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const Sizes& sizes() const { return sizes_; }
  int64_t count() const { return element_count(sizes_); }

  // The real number that an element stands for. Setting one quantises, rounds and saturates it.
  double value(int64_t index) const;
  void set_value(int64_t index, double value);

  // The elements as they are stored.
  template <class T>
  std::span<T> elements() {
    return {reinterpret_cast<T*>(data_.get()), byte_count_ / sizeof(T)};
  }
  template <class T>
  std::span<const T> elements() const {
    return {reinterpret_cast<const T*>(data_.get()), byte_count_ / sizeof(T)};
  }

  // Valid until the tensor moves.
  InputView as_input() const { return {data_.get(), dtype(), sizes_}; }
  OutputView as_output() { return {data_.get(), dtype(), sizes_}; }

 private:
  Encoding encoding_at(int64_t index) const;

  TensorType type_;
  Sizes sizes_;
  int64_t channel_stride_ = 1;  // Of the axis that scales run along.
  size_t byte_count_;
  std::unique_ptr<std::byte[]> data_;
};

}  // namespace inlay::cli
