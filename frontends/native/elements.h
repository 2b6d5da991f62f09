// The ways in which a constant's elements are spelled inside the FlatBuffer. All are exact.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "graph/constant.h"

namespace inlay::native {

// Nothing if the type is another, or if there is a NaN, whose bits text would lose.
std::optional<std::vector<float>> as_floats(const graph::Constant& constant);
Bytes from_floats(const std::vector<float>& floats, DType dtype);

// Nothing unless the type is an integer or boolean.
std::optional<std::vector<int64_t>> as_integers(const graph::Constant& constant);
Bytes from_integers(const std::vector<int64_t>& integers, DType dtype);

std::string as_hex(const Bytes& bytes);
Bytes from_hex(std::string_view digits);

}  // namespace inlay::native
