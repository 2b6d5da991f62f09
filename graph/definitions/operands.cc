#include "graph/definitions/operands.h"

#include "base/fail.h"
#include "graph/definitions/dims.h"

namespace inlay::graph {

const Constant* Operand::constant() const {
  return *this && value_->constant ? &*value_->constant : nullptr;
}

std::string Operand::describe() const { return fmt::format("{} ({})", name_, to_string(type())); }

void Operand::check_f32() const {
  if (*this && dtype() != DType::f32) unsupported("{} is not supported: only f32 is", describe());
}

void Operand::check_integer() const {
  if (!*this) return;
  require(dtype() == DType::i32 || dtype() == DType::i64, "{} must be i32 or i64", describe());
}

void Operand::check_same_dtype(const Operand& other) const {
  if (!*this) return;
  require(dtype() == other.dtype(), "{} and {} must have the same element type", other.describe(),
          describe());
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

void Operand::check_f32_vector(const Dim& length) const {
  check_f32();
  check_vector(length);
}

std::optional<Sizes> Operand::integer_list(const Dim& length) const {
  check_integer();
  check_vector(length);
  if (constant() == nullptr) return std::nullopt;
  return constant()->integers();
}

std::vector<Operand> Operands::all() const {
  require(!ids_.empty(), "it needs at least one operand");
  std::vector<Operand> operands;
  for (size_t i = 0; i < ids_.size(); ++i) operands.push_back(at(i, fmt::format("operand {}", i)));
  return operands;
}

void Operands::check_at_most(size_t count) const {
  require(ids_.size() <= count, "it has {} operands, but takes at most {}", ids_.size(), count);
}

Operand Operands::at(size_t position, std::string_view name) const {
  const bool optional = name.ends_with('?');
  if (optional) name.remove_suffix(1);
  const bool present = position < ids_.size() && ids_[position] != kAbsent;
  require(present || optional, "it lacks {}", name);

  Operand operand(std::string(name), present ? &graph_.value(ids_[position]) : nullptr);
  if (operand && operand.type().quantization) {
    unsupported("{} is not supported: use the model's float version", operand.describe());
  }
  return operand;
}

}  // namespace inlay::graph
