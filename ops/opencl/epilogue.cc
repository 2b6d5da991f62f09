// Spells a list of stages as calls to the functions of kernels/stages.cl.

#include <fmt/ranges.h>

#include <utility>

#include "ops/opencl/builder.h"

namespace inlay::ops::opencl {
namespace {

struct Signature {
  std::string_view function;
  bool bounded = false;
};

Signature signature_of(Stage::Kind kind) {
  switch (kind) {
    using enum Stage::Kind;
      // clang-format off
    case clamp:             return {"clamp", true};
    case prelu:             return {"prelu"};
    case affine:            return {"affine"};
    case hard_swish:        return {"hard_swish"};
    case sigmoid:           return {"sigmoid"};
    case silu:              return {"silu"};
    case tanh:              return {"tanh"};
    case sqrt:              return {"sqrt"};
    case floor:             return {"floor"};
    case gelu:              return {"gelu"};
    case gelu_tanh:         return {"gelu_tanh"};
    case erf:               return {"erf"};
    case exp:               return {"exp"};
    case log:               return {"log"};
    case softplus:          return {"softplus"};
    case elu:               return {"elu"};
    case abs:               return {"abs"};
    case square:            return {"square"};
    case round_to_f16:      return {"round_to_f16"};
    case add:               return {"add"};
    case multiply:          return {"multiply"};
    case subtract:          return {"subtract"};
    case subtract_from:     return {"subtract_from"};
    case divide:            return {"divide"};
    case divide_into:       return {"divide_into"};
    case minimum:           return {"minimum"};
    case maximum:           return {"maximum"};
    case weighted_add:      return {"weighted_add"};
    case rescale:           return {"rescale", true};
    case quantize:          return {"quantize", true};
    case lookup:            return {"lookup", true};
    case add_to_sums:       return {"add_to_sums"};
    case sums_to_float:     return {"sums_to_float"};
    case fixed_point_scale: return {"fixed_point_scale", true};
    case integer_scale:     return {"integer_scale", true};
      // clang-format on
  }
  __builtin_unreachable();
}

}  // namespace

// A function takes the fields that its stage uses, in the order in which they are added here.
// `reads` gets the tensors among them.
std::string Builder::stage_call(const Stage& stage, const std::string& name,
                                int64_t channel_position, std::vector<std::string>& reads) {
  std::vector<std::string> arguments = {"v"};
  const auto add_real = [&](const char* field, float value) {
    real(arguments.emplace_back(name + field), value);
  };
  // A lone integer is a table too, since among the numbers a large one would ask for wide indices.
  const auto add_list = [&]<class T>(const char* field, const std::vector<T>& values) {
    if (values.empty()) return;
    if (std::is_same_v<T, float> && values.size() == 1) return add_real(field, values[0]);
    table(name + field, values, {std::ssize(values)}, values.size() > 1 ? channel_position : 0);
    arguments.push_back("operands." + reads.emplace_back(name + field));
  };

  if (stage.operand >= 0)
    arguments.push_back(fmt::format("VALUE(operand{0}, operands.operand{0})", stage.operand));
  add_list("_slope", stage.slope);
  add_list("_offset", stage.offset);
  add_list("_multiplier", stage.multiplier);
  add_list("_exponent", stage.exponent);
  if (stage.kind == Stage::Kind::lookup) {
    table(name + "_table", stage.table, {std::ssize(stage.table)});
    arguments.push_back(fmt::format("AT({}_table, (Place){{{{0}}}})", name));
  }
  if (stage.kind == Stage::Kind::integer_scale) {
    number(arguments.emplace_back(name + "_addend"), stage.addend);
    number(arguments.emplace_back(name + "_zero_point"), stage.zero_point);
  }
  const auto [function, bounded] = signature_of(stage.kind);
  if (bounded) {
    add_real("_low", stage.low);
    add_real("_high", stage.high);
  }
  return fmt::format("v = stage_{}({});", function, fmt::join(arguments, ", "));
}

void Builder::stages(const Request& request, const Stages& stages, int64_t channel_axis) {
  const size_t rank = request.graph.sizes(request.node().output).size();
  std::vector<std::string> reads;
  for (size_t i = 0; i < stages.operands.size(); ++i) {
    const graph::ValueId value = stages.operands[i];
    const TensorType& type = request.graph.value(value).type;
    input(reads.emplace_back(fmt::format("operand{}", i)),
          {value, request.orders[value], /*may_overwrite=*/true},
          space_.broadcast(type.shape.size(), rank), element_of(type).zero_point);
  }
  std::string calls;
  for (size_t i = 0; i < stages.list.size(); ++i) {
    calls += stage_call(stages.list[i], fmt::format("stage{}", i), space_.position_of(channel_axis),
                        reads);
  }
  define("STAGES", calls);
  std::string each_read;
  for (const std::string& tensor : reads) each_read += fmt::format("f({})", tensor);
  define("FOR_EACH_OPERAND(f)", each_read);
}

void Builder::epilogue(const Request& request, const Stages& stages, int64_t channel_axis) {
  this->stages(request, stages, channel_axis);
  output(stages.result.zero_point);
  proposal_.nodes = stages.nodes;
}

}  // namespace inlay::ops::opencl
