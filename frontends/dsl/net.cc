// Net's constructor and build() are in api/, which has the kernels and the Model.

#include "inlay/net.h"

#include "base/fail.h"
#include "frontends/dsl/axes.h"
#include "frontends/dsl/builder.h"
#include "frontends/dsl/weights/arrays.h"

namespace inlay {

TensorType Tensor::type() const { return builder_->graph().value(id_).type; }

int64_t Tensor::channel_axis() const { return dsl::channel_axis(layout(), shape().size()); }

int64_t Tensor::channels() const {
  const graph::Value& value = builder_->graph().value(id_);
  const Shape& shape = value.type.shape;
  require(!shape.empty() && shape[channel_axis()].known(),
          "'{}' is {} in {}, so the number of its channels is not known", value.name,
          to_string(shape), dsl::name_of(layout()));
  return shape[channel_axis()].size;
}

Net Tensor::net() const { return Net(builder_); }

Tensor Net::input(std::string name, DType dtype, Shape shape, Layout layout) {
  return builder_->tensor(builder_->graph().add_input(std::move(name), {dtype, std::move(shape)}),
                          layout);
}

Tensor Net::input(std::string name, Encoding encoding, Shape shape, Layout layout) {
  const TensorType type = {encoding.dtype, std::move(shape),
                           Quantization{{encoding.scale}, {encoding.zero_point}}};
  return builder_->tensor(builder_->graph().add_input(std::move(name), type), layout);
}

Tensor Net::constant(const Array& array, const std::optional<Quantization>& quantization) {
  return builder_->add_weight(builder_->next_name("constant"), dsl::to_constant(array),
                              quantization);
}

Tensor Net::weight(const std::string& name, const Sizes& sizes, DType dtype) {
  const dsl::Wanted wanted = {builder_->scoped(name), sizes};
  return builder_->add_weight(wanted.name, builder_->weights().read(wanted, dtype));
}

void Net::output(std::string name, const Tensor& tensor) {
  builder_->graph().add_output(std::move(name), builder_->id_of(tensor));
}

Scope::Scope(Net net, const std::string& name) : net_(std::move(net)) {
  net_.builder_->enter(name);
}

Scope::~Scope() { net_.builder_->leave(); }

}  // namespace inlay
