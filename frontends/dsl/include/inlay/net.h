// Writing a network in C++.
//
//   Tensor residual(const Tensor& x) {
//     return x + (x << Conv{.name = "conv", .filters = x.channels(), .kernel = 3, .padding =
//     same});
//   }
//
//   Net net("example", safetensors("example.safetensors"));
//   Tensor image = net.input("image", DType::f32, {1, 3, "height", "width"});
//   net.output("sharp", image << scope("first", residual) << Relu{} << scope("second", residual));
//   Model model = net.build();
//
// A layer is a struct of options that can be called on a Tensor, and a block is any function that
// can. `x << f` is `f(x)` for both. Each layer is checked, and finds its weights, as it is added.
// One that throws leaves the net usable.

#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "inlay/types.h"
#include "inlay/weights.h"

namespace inlay {

namespace dsl {
class Builder;
}

class Model;
class Net;

// Stands for a value in a net: an input, a constant or a layer's result. It holds no elements, and
// is cheap to copy. Using it twice makes a branch.
class Tensor {
 public:
  TensorType type() const;
  DType dtype() const { return type().dtype; }
  Shape shape() const { return type().shape; }

  // Layers look for the channels where the layout says, and pass the layout on.
  Layout layout() const { return layout_.value_or(Layout::nchw); }
  int64_t channel_axis() const;
  int64_t channels() const;  // Throws unless their number is known.

  // The same axes, to be read in this layout. To move the axes, use ToLayout.
  Tensor as(Layout layout) const { return {builder_, id_, layout}; }

  Net net() const;

 private:
  friend class dsl::Builder;
  Tensor(std::shared_ptr<dsl::Builder> builder, int32_t id, std::optional<Layout> layout)
      : builder_(std::move(builder)), id_(id), layout_(layout) {}

  std::shared_ptr<dsl::Builder> builder_;
  int32_t id_;
  std::optional<Layout> layout_;
};

// A handle: copies add to the same network. A net and its tensors serve one thread at a time.
class Net {
 public:
  // `rounding` is the rule of every quantised convolution and dense layer.
  explicit Net(std::string name, Weights weights = {}, Rounding rounding = Rounding::floating);

  // Layers compute in the type of their input.
  Tensor input(std::string name, DType dtype, Shape shape, Layout layout = Layout::nchw);
  Tensor input(std::string name, Encoding encoding, Shape shape, Layout layout = Layout::nchw);

  Tensor constant(const Array& array, const std::optional<Quantization>& quantization = {});

  // One of the net's weights, for a block to use in its own way. The name is within the scope.
  Tensor weight(const std::string& name, const Sizes& sizes, DType dtype = DType::f32);

  void output(std::string name, const Tensor& tensor);

  // The network so far, less whatever no output needs. The net may go on growing.
  Model build() const;

 private:
  friend class Scope;
  friend class Tensor;
  explicit Net(std::shared_ptr<dsl::Builder> builder) : builder_(std::move(builder)) {}

  std::shared_ptr<dsl::Builder> builder_;
};

// While it lives, the names of layers and weights start with its name and a dot. Scopes nest.
class Scope {
 public:
  Scope(Net net, const std::string& name);
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  Net net_;
};

// A block that calls `block(x, arguments...)` in a Scope, so that it finds weights of its own.
template <class Block, class... Arguments>
auto scope(const std::string& name, const Block& block, const Arguments&... arguments) {
  return [name, block = block, arguments...](const Tensor& x) {
    const Scope entered(x.net(), name);
    return block(x, arguments...);
  };
}

template <std::invocable<const Tensor&> Layer>
auto operator<<(const Tensor& x, Layer&& layer) {
  return std::forward<Layer>(layer)(x);
}

}  // namespace inlay
