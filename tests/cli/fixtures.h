// The files that fixtures/generate.py wrote, and ways to look at tensors.

#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include "tools/cli/files/tensor_file.h"

namespace inlay::testing {

inline std::string fixture(const std::string& name) {
  return std::filesystem::absolute("tests/cli/fixtures/" + name);
}

template <class T>
std::vector<T> read_values(const std::string& path, const Shape& shape = {},
                           const cli::InputOptions& options = {}) {
  const TensorInfo input = {.name = "x", .type = {.dtype = *dtype_of<T>, .shape = shape}};
  const cli::Tensor tensor = cli::read_tensor(path, input, options);
  return {tensor.elements<T>().begin(), tensor.elements<T>().end()};
}

// The levels of a picture or an array, in HWC order.
inline std::vector<uint8_t> read_levels(const std::string& path, int channels = 3) {
  return read_values<uint8_t>(path, {Dim{}, Dim{}, channels});
}

template <class A, class B>
double largest_difference(const std::vector<A>& a, const std::vector<B>& b) {
  if (a.size() != b.size()) return std::numeric_limits<double>::infinity();
  double largest = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    largest = std::max(largest, std::abs(static_cast<double>(a[i]) - b[i]));
  }
  return largest;
}

}  // namespace inlay::testing
