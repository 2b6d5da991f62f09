// Which types each operator takes, and how its result is stored.

#include "graph/encoding.h"

#include <doctest/doctest.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "tests/graph/sketch.h"
#include "tests/support/errors.h"

namespace inlay::testing {
namespace {

using namespace graph;

constexpr Encoding kUnsigned{DType::u8, 0.5, 128};
constexpr Encoding kSigned{DType::i8, 0.25, -3};

struct Fixture : Sketch {
  std::optional<Encoding> result(ValueId id) const { return encoding_of(value(id).type); }
  ValueId ints(const Sizes& entries) { return fixed(list(entries)); }

  void check_refused(const Node& node, std::initializer_list<std::string> phrases,
                     ErrorCode code = ErrorCode::invalid) {
    check_error(code, phrases, [&] { add_node(node); });
  }

  ValueId x = stored(kUnsigned, {1, 2, 4, 4});
  ValueId other = stored(kSigned, {1, 2, 4, 4});
  ValueId real = random({1, 2, 4, 4});
  ValueId weights = stored(DType::i8, {{1, 2, 3}, {0, 0, 0}, 0}, {3, 2, 1, 1});
};

TEST_CASE_FIXTURE(Fixture, "a result has the node's encoding, or else the first operand's") {
  CHECK(result(relu(x)) == kUnsigned);
  CHECK(result(node(Unary{}, {x}, kSigned)) == kSigned);
  CHECK(result(add(other, x)) == kSigned);
  CHECK(result(node(Flatten{}, {x})) == kUnsigned);
  CHECK(result(node(Conv{}, {x, weights}, kSigned)) == kSigned);
  CHECK(value(node(Conv{}, {x, weights})).type == TensorType{DType::i32, {1, 3, 4, 4}});
  CHECK(value(node(Cast{DType::u8}, {x})).type == TensorType{DType::u8, {1, 2, 4, 4}});
}

TEST_CASE_FIXTURE(Fixture, "an encoding is refused where it cannot apply") {
  const auto check = [&](const Op& op, const std::vector<ValueId>& inputs, const char* phrase) {
    check_refused({.op = op, .inputs = inputs, .encoding = kSigned}, {phrase, "add a quantize"});
  };
  check(Flatten{}, {x}, "takes no encoding");
  check(Concat{}, {other, other}, "takes no encoding");
  check(Unary{}, {real}, "is not quantised");
  check(Pool{.kernel = {2, 2}}, {x}, "keeps the encoding");
  check(Reduce{.kind = Reduce::Kind::max}, {x}, "keeps the encoding");
  check(Resize{}, {x, kAbsent, ints({1, 2, 8, 8})}, "keeps the encoding");
  CHECK(result(node(Pool{.kernel = {2, 2}}, {x}, kUnsigned)) == kUnsigned);

  check_refused({.op = Quantize{}, .inputs = {real}}, {"lacks an encoding"});
  check_refused({.op = Quantize{}, .inputs = {real}, .encoding = {{DType::i8, 1, 128}}},
                {"is 128"});
  check_refused({.op = Unary{}, .inputs = {x}, .encoding = {{DType::i16}}}, {"more than 8 bits"},
                ErrorCode::unsupported);
}

TEST_CASE_FIXTURE(Fixture, "a mismatch of types names both") {
  check_refused({.op = Concat{}, .inputs = {x, other}}, {"(u8 1x2x4x4", "(i8 1x2x4x4"});
  check_refused({.op = Concat{}, .inputs = {x, stored({DType::u8, 2, 128}, {1, 2, 4, 4})}},
                {"scale 0.5", "scale 2"});
  check_refused({.op = Binary{}, .inputs = {x, real}}, {"a (u8", "b (f32"});
  check_refused({.op = Conv{}, .inputs = {real, weights}}, {"x (f32", "weights (i8"});
  check_refused({.op = Conv{}, .inputs = {x, random({3, 2, 1, 1})}}, {"x (u8", "weights (f32"});
  check_refused({.op = Conv{}, .inputs = {x, weights, random({3})}}, {"i32 bias", "bias (f32"});
  check_refused({.op = Pad{}, .inputs = {x, ints(Sizes(8)), number(0)}}, {"x (u8", "value (f32"});
}

TEST_CASE_FIXTURE(Fixture, "what has no quantised form says so") {
  constexpr ErrorCode kCode = ErrorCode::unsupported;
  check_refused({.op = Binary{Binary::Kind::divide}, .inputs = {x, x}}, {"dequantize"}, kCode);
  check_refused({.op = Resize{Resize::Mode::linear}, .inputs = {x, kAbsent, ints({1, 4, 8, 8})}},
                {"two axes"}, kCode);
  check_refused({.op = Unary{}, .inputs = {weights}}, {"per tensor"}, kCode);
  check_refused({.op = Unary{}, .inputs = {node(Cast{DType::u8}, {x})}}, {"per tensor"}, kCode);
  const ValueId by_input = stored(DType::i8, {{1, 2}, {0, 0}, 1}, {3, 2, 1, 1});
  check_refused({.op = Conv{}, .inputs = {x, by_input}}, {"along axis 1", "along axis 0"}, kCode);
}

TEST_CASE_FIXTURE(Fixture, "per-channel scales follow their axis") {
  const auto axis_of = [&](ValueId id) { return value(id).type.quantization.value().axis; };
  const ValueId turned = node(Transpose{{2, 1, 3, 0}}, {weights});
  CHECK(axis_of(turned) == 3);
  CHECK(axis_of(node(Reshape{}, {turned, ints({2, 3})})) == 1);
  CHECK(axis_of(node(Unsqueeze{{0}}, {weights})) == 1);
  CHECK(axis_of(node(Slice{}, {turned, ints({0, 0}), ints({1, 1})})) == 3);
  CHECK(axis_of(node(Gather{1}, {turned, fixed(Constant::of<int64_t>({}, {0}))})) == 2);
  check_refused({.op = Reshape{}, .inputs = {turned, ints({3, 2})}}, {"does not stay whole"},
                ErrorCode::unsupported);
}

TEST_CASE_FIXTURE(Fixture, "an output stage checks its operands") {
  const ValueId sums = node(Conv{}, {x, weights});
  const auto check = [&](const Requantize& op, const std::vector<ValueId>& inputs,
                         const char* phrase) {
    check_refused({.op = op, .inputs = inputs, .encoding = kSigned}, {phrase});
  };
  check({}, {x, kAbsent, ints({1})}, "must be i32");
  check({}, {sums, ints({1, 2}), ints({1})}, "vector of 3");
  check({}, {sums, kAbsent, input({1}, DType::i32)}, "must be a constant");
  check({}, {sums, kAbsent, ints({1}), ints({31})}, "is 31");
  check({.offset = 1}, {sums, kAbsent, ints({1})}, "only the integer kind");
  check({.low = 2, .high = 1}, {sums, kAbsent, ints({1})}, "low is 2");
}

TEST_CASE_FIXTURE(Fixture, "a value is converted only if its encoding differs") {
  CHECK(in_encoding(*this, x, kUnsigned, "same") == x);
  const ValueId converted = in_encoding(*this, other, kUnsigned, "converted");
  CHECK(result(node(Concat{}, {x, converted})) == kUnsigned);
  CHECK(operators_of(*this) == "quantize concat");
}

}  // namespace
}  // namespace inlay::testing
