#include "graph/definitions/operands.h"

#include "base/fail.h"
#include "graph/definitions/dims.h"
#include "graph/encoding.h"

namespace inlay::graph {

const Constant* Operand::constant() const {
  return *this && value_->constant ? &*value_->constant : nullptr;
}

std::string Operand::describe() const { return fmt::format("{} ({})", name_, to_string(type())); }

void Operand::check_f32() const {
  if (*this && dtype() != DType::f32) unsupported("{} is not supported: only f32 is", describe());
}

void Operand::check_float() const {
  if (*this && !is_float(dtype())) {
    unsupported("{} is not supported: only f32 and f16 are", describe());
  }
}

void Operand::check_arithmetic() const {
  if (!*this || is_float(dtype()) || (encoding_of(type()) && size_of(dtype()) == 1)) return;
  unsupported("{} is not supported: only f32, f16, and u8 and i8 quantised per tensor are",
              describe());
}

void Operand::check_integer() const {
  if (!*this) return;
  require(dtype() == DType::i32 || dtype() == DType::i64, "{} must be i32 or i64", describe());
  require(!quantized(), "{} must be plain integers", describe());
}

void Operand::check_same_dtype(const Operand& other) const {
  if (!*this) return;
  require(dtype() == other.dtype(), "{} and {} must have the same element type", other.describe(),
          describe());
}

void Operand::check_same_type(const Operand& other) const {
  if (!*this) return;
  check_same_dtype(other);
  require(type().quantization == other.type().quantization,
          "{} and {} must be quantised alike; add a quantize node", other.describe(), describe());
}

void Operand::check_parameter_of(const Operand& x) const {
  if (*this && dtype() != DType::f32) check_same_dtype(x);
}

void Operand::check_min_rank(size_t lowest) const {
  if (!*this) return;
  require(rank() >= lowest, "{} must have {} or more axes", describe(), lowest);
}

void Operand::check_vector(const Dim& length) const {
  if (!*this) return;
  require(rank() == 1 && unify(shape()[0], length), "{} must be a vector{}", describe(),
          length.known() ? fmt::format(" of {}", length.size) : "");
}

std::optional<Sizes> Operand::integer_list(const Dim& length) const {
  check_integer();
  check_vector(length);
  if (constant() == nullptr) return std::nullopt;
  return constant()->integers();
}

std::vector<Operand> Operands::all() const {
  require(!node_.inputs.empty(), "it needs at least one operand");
  std::vector<Operand> operands;
  operands.reserve(node_.inputs.size());
  for (size_t i = 0; i < node_.inputs.size(); ++i)
    operands.push_back(at(i, fmt::format("operand {}", i)));
  return operands;
}

void Operands::check_at_most(size_t count) const {
  require(node_.inputs.size() <= count, "it has {} operands, but takes at most {}",
          node_.inputs.size(), count);
}

Operand Operands::at(size_t position, std::string_view name) const {
  const bool optional = name.ends_with('?');
  if (optional) name.remove_suffix(1);
  const bool present = position < node_.inputs.size() && node_.inputs[position] != kAbsent;
  require(present || optional, "it lacks {}", name);

  return {std::string(name), present ? &graph_.value(node_.inputs[position]) : nullptr};
}

}  // namespace inlay::graph
