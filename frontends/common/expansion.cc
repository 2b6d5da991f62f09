#include "frontends/common/expansion.h"

#include "base/fail.h"
#include "frontends/common/refusals.h"

namespace inlay::frontends {

using graph::Constant;
using graph::ValueId;

Sizes axis_range(int64_t begin, int64_t end) {
  Sizes axes;
  for (int64_t axis = begin; axis < end; ++axis) axes.push_back(axis);
  return axes;
}

Sizes axes_of_size_one(const Shape& shape) {
  if (!is_known(shape)) unsupported("no 'axes', on an input whose sizes vary");
  Sizes axes = axis_range(0, std::ssize(shape));
  std::erase_if(axes, [&](int64_t axis) { return shape[axis].size != 1; });
  return axes;
}

std::string Expansion::helper_name(std::string_view role) const {
  return fmt::format("{}/{}", name_, role);
}

ValueId Expansion::add_node(const std::string& name, graph::Op op, std::vector<ValueId> inputs,
                            std::string output_name, std::optional<Encoding> encoding) {
  if (!refusals_.empty()) throw AlreadyRefused{};
  while (!inputs.empty() && inputs.back() == graph::kAbsent) inputs.pop_back();
  return graph_.add_node(
      {.name = name, .op = std::move(op), .inputs = std::move(inputs), .encoding = encoding},
      std::move(output_name));
}

ValueId Expansion::add(graph::Op op, std::vector<ValueId> inputs,
                       std::optional<Encoding> encoding) {
  const std::string name = helper_name(graph::name_of(op));
  return add_node(name, std::move(op), std::move(inputs), name, encoding);
}

ValueId Expansion::add(Constant constant) {
  return graph_.add_constant(helper_name("constant"), std::move(constant));
}

ValueId Expansion::add_list(const Sizes& integers) {
  return add(Constant::of({std::ssize(integers)}, integers));
}

ValueId Expansion::add_scalar(float number, DType dtype) {
  const ValueId scalar = add(Constant::of<float>({}, {number}));
  return dtype == DType::f32 ? scalar : add(graph::Cast{dtype}, {scalar});
}

ValueId Expansion::add_shape_of(ValueId value) {
  const Shape shape = type(value).shape;
  return is_known(shape) ? add_list(to_sizes(shape)) : add(graph::ShapeOf{}, {value});
}

}  // namespace inlay::frontends
