// The elements of a tensor that is known before anything runs: weights, scales, shape operands.

#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "base/bytes.h"
#include "inlay/types.h"

namespace inlay::graph {

// Immutable, row-major and cheap to copy. The bytes usually lie in a mapped file, at any alignment.
class Constant {
 public:
  // Throws unless `bytes` has exactly the size of the tensor.
  Constant(DType dtype, Sizes sizes, Bytes bytes);

  template <class T>
  static Constant of(Sizes sizes, const std::vector<T>& elements) {
    return {dtype_of<T>.value(), std::move(sizes),
            Bytes::copy_of(std::as_bytes(std::span(elements)))};
  }

  DType dtype() const { return dtype_; }
  const Sizes& sizes() const { return sizes_; }
  int64_t count() const { return static_cast<int64_t>(bytes_.size()) / size_of(dtype_); }
  const Bytes& bytes() const { return bytes_; }

  // Shared by copies, and by no other constant in the process. It keys the packed weights.
  uint64_t id() const { return id_; }

  // One element. `T` must be the element type.
  template <class T>
  T at(int64_t index) const {
    T element;
    std::memcpy(&element, bytes_.data() + index * sizeof(T), sizeof(T));
    return element;
  }

  // Copies of all elements, for small constants. They throw unless the type is f32 or f16, and
  // i32 or i64, respectively.
  std::vector<float> floats() const;
  Sizes integers() const;

 private:
  DType dtype_;
  Sizes sizes_;
  Bytes bytes_;
  uint64_t id_;
};

}  // namespace inlay::graph
