#include "graph/operators.h"

#include <initializer_list>
#include <utility>

#include "base/fail.h"

namespace inlay::graph {
namespace {

// A message may have to name a node whose kind is out of range.
template <class Kinded>
std::string_view kind_name(const Kinded& op, std::initializer_list<std::string_view> names) {
  const auto kind = static_cast<size_t>(op.kind);
  return kind < names.size() ? std::data(names)[kind] : Kinded::kName;
}

struct Namer {
  std::string_view operator()(const auto& op) const { return op.kName; }
  std::string_view operator()(const Pool& op) const {
    return kind_name(op, {"max_pool", "average_pool"});
  }
  std::string_view operator()(const Reduce& op) const {
    return kind_name(op,
                     {"reduce_mean", "reduce_sum", "reduce_max", "reduce_min", "reduce_product"});
  }
  std::string_view operator()(const Unary& op) const {
    return kind_name(
        op, {"relu",     "leaky_relu", "hard_sigmoid", "hard_swish", "sigmoid", "silu",  "tanh",
             "sqrt",     "floor",      "gelu",         "gelu_tanh",  "erf",     "exp",   "log",
             "softplus", "elu",        "abs",          "sign",       "ceil",    "round", "sin",
             "cos",      "tan",        "asin",         "acos",       "atan",    "sinh",  "cosh",
             "asinh",    "acosh",      "atanh"});
  }
  std::string_view operator()(const Binary& op) const {
    return kind_name(op, {"add", "subtract", "multiply", "divide", "prelu", "power", "minimum",
                          "maximum", "remainder", "modulo"});
  }
  std::string_view operator()(const Compare& op) const {
    return kind_name(op, {"equal", "not_equal", "less", "less_equal"});
  }
  std::string_view operator()(const Recurrent& op) const {
    return kind_name(op, {"lstm", "gru", "rnn_tanh", "rnn_relu"});
  }
};

}  // namespace

std::string_view name_of(const Op& op) { return std::visit(Namer{}, op); }

bool is_elementwise(const Op& op) {
  return is_any_of<Unary, Clamp, Binary, Cast, Quantize, Dequantize, Requantize>(op);
}

bool is_reshaping(const Op& op) {
  return std::visit([]<class T>(const T&) { return Reshaping<T>; }, op);
}

const Window* window_of(const Op& op) {
  if (const auto* conv = std::get_if<Conv>(&op)) return &conv->window;
  if (const auto* deconv = std::get_if<Deconv>(&op)) return &deconv->window;
  if (const auto* pool = std::get_if<Pool>(&op)) return &pool->window;
  if (const auto* insert = std::get_if<InsertZeros>(&op)) return &insert->window;
  return nullptr;
}

Window* window_of(Op& op) { return const_cast<Window*>(window_of(std::as_const(op))); }

int64_t resolve_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  require(axis >= -count && axis < count, "there is no axis {} among {} axes", axis, rank);
  return axis < 0 ? axis + count : axis;
}

}  // namespace inlay::graph
