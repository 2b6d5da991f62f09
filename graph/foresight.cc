#include "graph/foresight.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "graph/definitions/dims.h"
#include "graph/geometry.h"

namespace inlay::graph {
namespace {

using List = std::vector<Foreseen>;

constexpr int64_t kMaxEntries = 2 * kMaxRank;  // A Pad's list is the longest that decides a shape.

// Far more nodes than an exporter spends on a shape. It keeps a hostile file from costing more.
constexpr int kMaxSteps = 256;

// Nothing, where planning would report an overflow or a division by zero.
std::optional<int64_t> computed(Binary::Kind kind, int64_t a, int64_t b) {
  using enum Binary::Kind;
  int64_t result = 0;
  if (kind == add && !__builtin_add_overflow(a, b, &result)) return result;
  if (kind == subtract && !__builtin_sub_overflow(a, b, &result)) return result;
  if (kind == multiply && !__builtin_mul_overflow(a, b, &result)) return result;
  if (kind == divide && b > 0) return a / b;
  return std::nullopt;
}

List entries_of(const Constant& constant) {
  List entries;
  if (constant.dtype() == DType::boolean) {
    for (const std::byte byte : constant.bytes().span()) entries.push_back({byte != std::byte{0}});
  } else {
    for (const int64_t number : constant.integers()) entries.push_back({number});
  }
  return entries;
}

List sizes_in(const Shape& shape) {
  List sizes;
  for (const Dim& dim : shape) {
    sizes.push_back(dim.known() ? Foreseen{.number = dim.size} : Foreseen{.size = dim});
  }
  return sizes;
}

class Seer {
 public:
  explicit Seer(const Graph& graph) : graph_(graph) {}

  std::optional<List> list(ValueId id) {
    const Value& value = graph_.value(id);
    const DType dtype = value.type.dtype;
    const bool is_integer = dtype == DType::i32 || dtype == DType::i64 || dtype == DType::boolean;
    if (!is_integer || value.type.quantization || !is_known(value.type.shape)) return std::nullopt;
    const int64_t count = known_count(value.type.shape);
    if (count > kMaxEntries) return std::nullopt;

    List result;
    if (value.constant) {
      result = entries_of(*value.constant);
    } else if (const Node* node = graph_.producer(id);
               node != nullptr && value.type.shape.size() <= 1 && ++steps_ <= kMaxSteps) {
      result = std::visit([&](const auto& op) { return this->follow(op, *node); }, node->op);
    }
    return std::ssize(result) == count ? result : List(count);
  }

 private:
  List operand(const Node& node, size_t position) {
    return list(node.input(position)).value_or(List{});
  }

  // `combine` of each pair of entries, where a single one goes with all.
  List pairwise(const Node& node, const auto& combine) {
    const List a = operand(node, 0);
    const List b = operand(node, 1);
    List result;
    for (size_t i = 0; i < std::max(a.size(), b.size()) && !a.empty() && !b.empty(); ++i) {
      result.push_back(combine(a[i % a.size()], b[i % b.size()]));
    }
    return result;
  }

  // Each gives the node's entries, or else none.

  List follow(const auto& /*op*/, const Node& node) {
    if (is_any_of<ShapeOf>(node.op)) return sizes_in(graph_.value(node.inputs[0]).type.shape);
    return is_reshaping(node.op) ? operand(node, 0) : List{};
  }

  List follow(const Cast& cast, const Node& node) {
    List entries = operand(node, 0);
    for (Foreseen& entry : entries) {
      if (cast.to == DType::boolean) {
        entry = entry.number ? Foreseen{*entry.number != 0} : Foreseen{};
      } else if (cast.to == DType::i32 && entry.number) {
        entry.number = static_cast<int32_t>(*entry.number);
      }
    }
    return entries;
  }

  List follow(const Concat& /*op*/, const Node& node) {
    List joined;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      std::ranges::copy(operand(node, i), std::back_inserter(joined));
    }
    return joined;
  }

  List follow(const Gather& /*op*/, const Node& node) {
    const Constant* indices = graph_.constant(node.input(1));
    if (indices == nullptr || graph_.value(node.inputs[0]).type.shape.size() != 1) return {};
    const List whole = operand(node, 0);
    if (whole.empty()) return {};
    List picked;
    for (const int64_t index : indices->integers()) {
      picked.push_back(whole[index < 0 ? index + std::ssize(whole) : index]);
    }
    return picked;
  }

  // Its length is known, and so its bounds are constants.
  List follow(const Slice& /*op*/, const Node& node) {
    const List whole = operand(node, 0);
    if (whole.empty()) return {};
    const Range range = slice_ranges(graph_, node).front();
    List part;
    for (int64_t i = 0; i < range.count; ++i) part.push_back(whole[range.start + i * range.step]);
    return part;
  }

  List follow(const Binary& binary, const Node& node) {
    const bool in_64_bits = graph_.value(node.output).type.dtype == DType::i64;
    return pairwise(node, [&](const Foreseen& a, const Foreseen& b) -> Foreseen {
      if (binary.kind == Binary::Kind::multiply && (a.number == 1 || b.number == 1)) {
        return a.number == 1 ? b : a;
      }
      if (!a.number || !b.number || !in_64_bits) return {};
      return {computed(binary.kind, *a.number, *b.number)};
    });
  }

  List follow(const Compare& compare, const Node& node) {
    using enum Compare::Kind;
    return pairwise(node, [kind = compare.kind](const Foreseen& a, const Foreseen& b) -> Foreseen {
      // Against a negative number, every size compares as 0 does.
      const auto stand_in = [](const Foreseen& entry, const Foreseen& other) {
        return entry.size && other.number.value_or(0) < 0 ? 0 : entry.number;
      };
      const std::optional<int64_t> left = stand_in(a, b);
      const std::optional<int64_t> right = stand_in(b, a);
      if (!left || !right) return {};
      if (kind == equal || kind == not_equal) return {(left == right) == (kind == equal)};
      return {kind == less ? left < right : left <= right};
    });
  }

  List follow(const Select& /*op*/, const Node& node) {
    const List conditions = operand(node, 0);
    const List a = operand(node, 1);
    const List b = operand(node, 2);
    List chosen;
    for (size_t i = 0; i < conditions.size() && !a.empty() && !b.empty(); ++i) {
      const List& side = conditions[i].number != 0 ? a : b;
      chosen.push_back(conditions[i].number ? side[i % side.size()] : Foreseen{});
    }
    return chosen;
  }

  const Graph& graph_;
  int steps_ = 0;
};

}  // namespace

std::optional<List> foresee(const Graph& graph, ValueId id) { return Seer(graph).list(id); }

}  // namespace inlay::graph
