// Where a Net finds its weights. Names and layouts are PyTorch's: the layer "enc" reads
// "enc.weight" and "enc.bias". docs/dsl.md lists them.

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "inlay/tensor_view.h"
#include "inlay/types.h"

namespace inlay {

namespace dsl {
class WeightSource;
}

// A row-major tensor that owns a copy of its elements.
class Array {
 public:
  // From a std::vector or a std::span of any element type, or from a pointer and a DType.
  // Throws unless there are as many elements as `sizes` asks for.
  Array(Sizes sizes, InputView elements);
  Array(Sizes sizes, std::initializer_list<float> elements)
      : Array(std::move(sizes), InputView(elements)) {}

  DType dtype() const { return dtype_; }
  const Sizes& sizes() const { return sizes_; }
  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  DType dtype_;
  Sizes sizes_;
  std::vector<std::byte> bytes_;
};

// A handle to immutable data, made by one of the functions below. Nets may share it. Thread-safe.
using Weights = std::shared_ptr<const dsl::WeightSource>;

// The file is mapped, and weights of the right type are used where they lie. While a model built
// from it lives, it may be replaced or deleted, but not rewritten in place.
Weights safetensors(const std::filesystem::path& path);

// A file for each weight, as in "enc.weight.npy".
Weights npy_directory(const std::filesystem::path& path);

Weights arrays(const std::map<std::string, Array>& arrays);

// Made-up weights that keep activations near unit size. Each depends only on the seed and on its
// own name and shape, and is the same on every platform.
Weights seeded(uint64_t seed);

}  // namespace inlay
