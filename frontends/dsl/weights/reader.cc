#include "frontends/dsl/weights/reader.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/near_names.h"

namespace inlay::dsl {

using graph::Constant;

bool is_float(DType dtype) {
  return dtype == DType::f32 || dtype == DType::f16 || dtype == DType::bf16 || dtype == DType::f64;
}

std::optional<Constant> WeightReader::find(const Wanted& wanted) const {
  return source_ ? source_->find(wanted) : std::nullopt;
}

void WeightReader::refuse_missing(const Wanted& wanted) const {
  require(source_ != nullptr,
          "it needs the weight '{}', but the net has no weights; give it safetensors(), "
          "npy_directory(), arrays() or seeded()",
          wanted.name);
  const std::vector<std::string> near = near_names(wanted.name, source_->names());
  fail(ErrorCode::invalid, "there is no weight '{}' ({}) in {}; {}", wanted.name,
       to_string(wanted.sizes), source_->origin(),
       near.empty() ? "there are none at all"
                    : fmt::format("the nearest names are '{}'", fmt::join(near, "', '")));
}

Constant WeightReader::stored(const Wanted& wanted) const {
  const std::optional<Constant> constant = find(wanted);
  if (!constant) refuse_missing(wanted);
  require(constant->sizes() == wanted.sizes,
          "the weight '{}' in {} has the shape {}, but {} is needed{}", wanted.name,
          source_->origin(), to_string(constant->sizes()), to_string(wanted.sizes),
          std::ranges::is_permutation(constant->sizes(), wanted.sizes)
              ? "; put its axes in PyTorch's order"
              : "");
  return *constant;
}

Constant WeightReader::read(const Wanted& wanted, DType dtype) const {
  Constant constant = stored(wanted);
  if (constant.dtype() == dtype) return constant;
  require(is_float(dtype), "the weight '{}' in {} is {}, but {} is needed", wanted.name,
          source_->origin(), to_string(constant.dtype()), to_string(dtype));
  if (is_float(constant.dtype())) return convert(constant, graph::Cast{dtype});
  return convert(constant, graph::Dequantize{dtype}, quantization(wanted, constant.dtype()));
}

Quantization WeightReader::quantization(const Wanted& wanted, DType dtype) const {
  const Wanted scale = {wanted.name + "_scale"};
  const std::optional<Constant> scales = find(scale);
  require(scales && is_float(scales->dtype()),
          "the weight '{}' in {} is {}; it must be floating point, or have floating-point scales "
          "in '{}'",
          wanted.name, source_->origin(), to_string(dtype), scale.name);
  const int64_t channels = wanted.sizes.empty() ? 1 : wanted.sizes[wanted.channel_axis];
  require(scales->count() == 1 || scales->count() == channels,
          "'{}' has {} elements, but needs 1, or {} for axis {} of the weight", scale.name,
          scales->count(), channels, wanted.channel_axis);
  Quantization result = {.scales = convert(*scales, graph::Cast{DType::f32}).floats(),
                         .zero_points = std::vector<int32_t>(scales->count()),
                         .axis = wanted.channel_axis};

  const Wanted zero_point = {wanted.name + "_zero_point"};
  const std::optional<Constant> zeros = find(zero_point);
  if (!zeros) return result;
  require(!is_float(zeros->dtype()) && (zeros->count() == 1 || zeros->count() == scales->count()),
          "'{}' is {} {}, but must be one integer, or one for each of the {} scales",
          zero_point.name, to_string(zeros->dtype()), to_string(zeros->sizes()), scales->count());
  const Sizes wide = convert(*zeros, graph::Cast{DType::i64}).integers();
  for (size_t i = 0; i < result.zero_points.size(); ++i) {
    const int64_t zero = wide[i % wide.size()];
    require(std::in_range<int32_t>(zero), "'{}' holds {}, which is too large", zero_point.name,
            zero);
    result.zero_points[i] = static_cast<int32_t>(zero);
  }
  return result;
}

Constant WeightReader::convert(const Constant& constant, const graph::Op& op,
                               std::optional<Quantization> quantization) const {
  graph::Graph graph;
  graph.add_node("weight", op, {graph.add_constant("weight", constant, std::move(quantization))});
  return evaluate_(graph, graph.nodes().front());
}

}  // namespace inlay::dsl
