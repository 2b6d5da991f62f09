// Nodes with arbitrary attributes and operands, as a damaged file would give them. Each must be
// refused or computed. Under --config=asan this shows that the kernels need no checks of their own.

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <limits>
#include <random>
#include <type_traits>
#include <variant>
#include <vector>

#include "inlay/error.h"
#include "ops/reference/reference.h"
#include "tests/graph/sketch.h"

namespace inlay::testing {
namespace {

using namespace graph;

constexpr int kMostKinds = 32;
constexpr int kTrials = 4000;
constexpr int64_t kMaxComputedBytes = 1 << 16;

class Dice {
 public:
  int64_t between(int64_t low, int64_t high) {
    return std::uniform_int_distribution(low, high)(engine_);
  }
  bool one_in(int64_t count) { return between(1, count) == 1; }

  // Usually plausible, so that a fair share of nodes is accepted.
  int64_t integer() {
    using Limits = std::numeric_limits<int64_t>;
    constexpr auto kExtremes =
        std::to_array<int64_t>({Limits::min(), Limits::max(), 1 << 16, int64_t{1} << 31});
    if (one_in(20)) return kExtremes[between(0, std::ssize(kExtremes) - 1)];
    return one_in(3) ? between(-3, 4) : between(1, 2);
  }

  Sizes integers(int64_t count) {
    Sizes result(count);
    for (int64_t& entry : result) entry = integer();
    return result;
  }

  template <class T>
  void fill(T& attribute) {
    if constexpr (std::is_same_v<T, Sizes>) {
      if (one_in(3)) attribute = integers(between(1, 2));
    } else if constexpr (std::is_same_v<T, Floats>) {
      if (!one_in(8)) return;
      for (const int64_t entry : integers(2 * between(1, 2)))
        attribute.push_back(static_cast<float>(entry) / 2);
    } else if (one_in(3)) {
      const bool is_kind = std::is_enum_v<T> && one_in(3);
      attribute = static_cast<T>(is_kind ? between(0, kMostKinds) : integer());
    }
  }

  DType dtype() {
    constexpr std::array kOthers = {DType::f16, DType::u8, DType::i8, DType::i32};
    return one_in(3) ? DType::f32 : kOthers[between(0, std::ssize(kOthers) - 1)];
  }

  float scale() {
    return one_in(10) ? std::ldexp(1.0F, static_cast<int>(between(-149, 127))) : 0.1F;
  }
  int32_t zero_point() { return static_cast<int32_t>(between(0, 127)); }
  Encoding encoding() { return {one_in(2) ? DType::u8 : dtype(), scale(), zero_point()}; }

  // Bytes are quantised, now and then along an axis.
  ValueId tensor(Sketch& g, DType dtype, int64_t rank) {
    Sizes sizes(rank);
    for (int64_t& size : sizes) size = one_in(2) ? 2 : between(0, 3);
    if (dtype == DType::f32) return g.fixed(random_floats(sizes, engine_, -1, 3));
    std::vector<std::byte> bytes(element_count(sizes) * size_of(dtype));
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(engine_());
    const Constant constant(dtype, sizes, Bytes(bytes));
    if (size_of(dtype) > 1) return g.fixed(constant);
    const size_t count = one_in(4) ? 2 : 1;
    return g.add_constant(
        "bytes", constant,
        Quantization{Floats(count, scale()), std::vector(count, zero_point()), between(0, 1)});
  }

  ValueId operand(Sketch& g, DType usual, int64_t rank) {
    if (one_in(2)) return tensor(g, one_in(4) ? dtype() : usual, one_in(2) ? rank : 1);
    return g.fixed(list(integers(one_in(2) ? rank : between(0, 2 * rank))));
  }

 private:
  std::mt19937 engine_{4};  // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
};

template <class Operator>
Node random_node(Sketch& g, Dice& dice) {
  Operator op;
  Operator::fields(op, [&](const char* /*name*/, auto& attribute) { dice.fill(attribute); });
  const int64_t rank = dice.between(0, 4);
  const DType dtype = dice.dtype();
  std::vector<ValueId> inputs = {dice.tensor(g, dtype, rank)};
  if constexpr (std::is_same_v<Operator, Requantize>) inputs.push_back(kAbsent);
  for (int64_t more = dice.between(0, dice.one_in(4) ? 4 : 1); more > 0; --more) {
    inputs.push_back(dice.one_in(8) ? kAbsent : dice.operand(g, dtype, rank));
  }
  if constexpr (std::is_same_v<Operator, BatchNorm>) inputs.resize(5, inputs.back());
  if constexpr (std::is_same_v<Operator, Iota>) inputs[0] = dice.operand(g, dtype, rank);
  if constexpr (std::is_same_v<Operator, Attention>) inputs.insert(inputs.begin(), 2, inputs[0]);
  if constexpr (std::is_same_v<Operator, Scatter>)
    inputs.insert(inputs.begin() + 1, dice.tensor(g, dtype, 0));
  if constexpr (std::is_same_v<Operator, Select> || std::is_same_v<Operator, Choose>) {
    const ValueId condition =
        g.fixed(cast(list(dice.integers(dice.between(1, 2))), DType::boolean));
    inputs.insert(inputs.begin(), {condition, inputs[0]});
  }
  if constexpr (std::is_same_v<Operator, Recurrent>) {
    const int64_t size = dice.between(0, 2);
    inputs[0] = g.random({op.gates() * size, size});
    inputs.insert(inputs.begin(), g.random({dice.between(0, 2), 2, op.gates() * size}));
  }
  Node node{.op = op, .inputs = inputs};
  if (dice.one_in(3)) node.encoding = dice.encoding();
  return node;
}

template <class Operator>
bool computes_a_random_node(Dice& dice) {
  try {
    Sketch g;
    const TensorType type = g.value(g.add_node(random_node<Operator>(g, dice))).type;
    if (!is_known(type.shape) || byte_count(type) > kMaxComputedBytes) return false;
    return ops::reference::evaluate(g, g.nodes()[0]).sizes() == to_sizes(type.shape);
  } catch (const Error&) {
    return false;
  }
}

template <class Operator>
void try_random_nodes() {
  Dice dice;
  int computed = 0;
  for (int trial = 0; trial < kTrials; ++trial) computed += computes_a_random_node<Operator>(dice);
  CHECK_MESSAGE(computed > 0, "nothing was accepted of ", Operator::kName);
}

TEST_CASE("a random node is refused or computed") {
  []<class... Operators>(const std::variant<Operators...>&) {
    (try_random_nodes<Operators>(), ...);
  }(Op{});
}

}  // namespace
}  // namespace inlay::testing
