#include "ops/opencl/fragments.h"

#include <fmt/ranges.h>

#include <string>
#include <vector>

namespace inlay::ops::opencl {
namespace {

// The types of the sums, the rows and the columns, as PTX spells them.
std::string ptx_types(DType input, DType factors) {
  if (factors == DType::i8) return input == DType::i8 ? "s32.s8.s8" : "s32.u8.s8";
  return fmt::format("f32.{0}.{0}", factors == DType::f32 ? "tf32" : to_string(factors));
}

void add_wgmma(Builder& builder, const std::string& instruction, bool integers, int64_t columns) {
  constexpr int64_t kFragmentSums = kFragment * kFragment / kWarp;
  const int64_t count = columns / kFragment * kFragmentSums;
  std::vector<std::string> numbers;
  std::vector<std::string> sums;
  for (int64_t i = 0; i < count; ++i) {
    numbers.push_back(fmt::format("%{}", i));
    sums.push_back(fmt::format("SUM_REGISTER(f[{}].at[{}])", i / kFragmentSums, i % kFragmentSums));
  }
  // It adds to the sums. Floats also say that neither operand is negated or transposed.
  builder.define(
      "WGMMA", fmt::format(R"("{} {{{}}}, %{}, %{}, 1{};")", instruction, fmt::join(numbers, ", "),
                           count, count + 1, integers ? "" : ", 1, 1, 0, 0"));
  builder.define("WGMMA_SUMS(f)", fmt::to_string(fmt::join(sums, ", ")));
}

}  // namespace

std::string_view name_of(Unit unit) {
  switch (unit) {
    case Unit::fma:
      return "FMA";
    case Unit::mma:
      return "mma.sync";
    case Unit::split:
      return "split mma.sync";
    case Unit::wgmma:
      return "wgmma";
  }
  __builtin_unreachable();
}

Unit usual_unit(const Target& target, DType factors) {
  if (!target.nvidia) return Unit::fma;
  return factors == DType::f32 && target.precision == Precision::f32 ? Unit::split : Unit::mma;
}

int64_t bytes_of_lines(int64_t count, int64_t chunks) {
  return count * (chunks % 8 == 0 ? chunks : chunks + 1) * kChunkBytes;
}

void add_fragments(Builder& builder, Unit unit, DType input, DType factors, int64_t columns) {
  builder.define("FACTOR", to_string(factors));
  builder.define("FACTOR_BYTES", size_of(factors));
  builder.flag("SIGNED_INPUT", input == DType::i8);
  builder.flag("TENSOR_CORES", unit != Unit::fma);
  builder.flag("SPLIT", unit == Unit::split);
  builder.flag("WARP_GROUPS", unit == Unit::wgmma);
  if (unit == Unit::fma) return;

  const int64_t depth = bite_of(unit) * kChunkBytes / size_of(factors);
  const std::string types = ptx_types(input, factors);
  builder.define("MMA", fmt::format(R"("m16n8k{}.row.col.{}.{:.3}")", depth, types, types));
  if (unit != Unit::wgmma) return;
  add_wgmma(builder,
            fmt::format("wgmma.mma_async.sync.aligned.m64n{}k{}.{}", columns, depth, types),
            factors == DType::i8, columns);
}

}  // namespace inlay::ops::opencl
