#include "graph/definitions/operands.h"

#include <algorithm>

#include "base/fail.h"
#include "graph/definitions/dims.h"
#include "graph/encoding.h"

namespace inlay::graph {

std::string format_as(const Operand::Description& description) {
  return fmt::format("{} ({})", description.operand.name(), to_string(description.operand.type()));
}

bool Operand::is_wide() const {
  return !quantized() && (dtype() == DType::f64 || dtype() == DType::i32 || dtype() == DType::i64);
}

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

void Operand::check_boolean() const {
  if (*this) require(dtype() == DType::boolean, "{} must be boolean", describe());
}

void Operand::check_plain_number() const {
  if (!*this || is_float(dtype()) || is_wide()) return;
  unsupported("{} is not supported: only f16, f32, f64, i32 and i64 are", describe());
}

void Operand::check_single() const {
  if (!*this) return;
  require(unify(product(shape()), 1).has_value(), "{} must have one element", describe());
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
  if (!*this || (rank() == 1 && unify(shape()[0], length))) return;
  fail(ErrorCode::invalid, "{} must be a vector{}", describe(),
       length.known() ? fmt::format(" of {}", length.size) : "");
}

void Operand::check_shape(const Shape& wanted) const {
  const auto agree = [](const Dim& a, const Dim& b) { return unify(a, b).has_value(); };
  if (!*this || std::ranges::equal(shape(), wanted, agree)) return;
  fail(ErrorCode::invalid, "{} must be {}", describe(), to_string(wanted));
}

void Operand::check_broadcasts_to(const Shape& wanted) const {
  const auto fits = [](const Dim& dim, const Dim& whole) {
    return dim.size == 1 || unify(dim, whole).has_value();
  };
  if (!*this) return;
  if (rank() <= wanted.size() &&
      std::ranges::equal(shape(), std::span(wanted).last(rank()), fits)) {
    return;
  }
  fail(ErrorCode::invalid, "{} does not broadcast to {}", describe(), to_string(wanted));
}

std::vector<Foreseen> Operand::listed_sizes() const {
  check_integer();
  check_vector(Dim{});
  if (!shape()[0].known() || shape()[0].size > int64_t{kMaxRank}) {
    unsupported("{} must have a known length of at most {}", describe(), kMaxRank);
  }
  return foresee(*graph_, id_).value_or(std::vector<Foreseen>(shape()[0].size));
}

Foreseen Operand::listed_count() const {
  check_integer();
  check_single();
  return foresee(*graph_, id_).value_or(std::vector<Foreseen>(1)).front();
}

std::optional<Sizes> Operand::integer_list(const Dim& length) const {
  check_integer();
  check_vector(length);
  if (constant() == nullptr) return std::nullopt;
  return constant()->integers();
}

Shape broadcast_shape(std::span<const Operand> operands) {
  Shape shape;
  for (const Operand& operand : operands) {
    std::optional<Shape> both = broadcast(shape, operand.shape());
    if (both) {
      shape = std::move(*both);
      continue;
    }
    const auto clashes = [&](const Operand& other) {
      return !broadcast(other.shape(), operand.shape());
    };
    fail(ErrorCode::invalid, "{} and {} do not broadcast",
         std::ranges::find_if(operands, clashes)->describe(), operand.describe());
  }
  return shape;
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

  return {std::string(name), graph_, node_.input(position)};
}

}  // namespace inlay::graph
