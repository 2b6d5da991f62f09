// A node on its way into the graph. It takes the options that all layers share, gathers operands,
// and names the layer in every error. What the graph checks itself is not checked here.
//
//   return Draft(*this, graph::Reshape{}, x).list("shape", shape).finish();

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "base/fail.h"
#include "frontends/dsl/builder.h"

namespace inlay::dsl {

class Draft {
 public:
  // `x` is the first operand, and gives the result its layout.
  template <class Layer>
  Draft(const Layer& layer, graph::Op op, const Tensor& x) : Draft(std::move(op), x, layer.name) {
    if constexpr (requires { layer.encoding; }) node_.encoding = layer.encoding;
    if constexpr (requires { layer.method; }) node_.method = layer.method;
  }

  Builder& builder() const { return builder_; }
  const Tensor& leader() const { return leader_; }  // The operand whose layout the result has.

  // The name of one of the layer's weights or constants, such as "enc.bias".
  std::string name_of(std::string_view role) const;

  template <class Operator>
  Operator& op() {
    return std::get<Operator>(node_.op);
  }

  // Runs `work`. An error that it throws gains the layer's name.
  template <class Work>
  decltype(auto) naming_errors(const Work& work) const {
    return in_context(graph::describe(node_), work);
  }

  template <class... Args>
  void check(bool condition, fmt::format_string<Args...> message, Args&&... args) const {
    naming_errors([&] { require(condition, message, std::forward<Args>(args)...); });
  }

  // These append an operand.
  Draft& operand(const Tensor& tensor);
  Draft& absent();
  Draft& constant(std::string_view role, const graph::Constant& constant,
                  const std::optional<Quantization>& quantization = {});

  template <class T>
  Draft& list(std::string_view role, const std::vector<T>& elements) {
    return constant(role, graph::Constant::of({std::ssize(elements)}, elements));
  }

  // An operand whose elements meet those of the others, so that their layouts must agree.
  Draft& peer(const Tensor& tensor);

  Tensor finish();

 private:
  Draft(graph::Op op, const Tensor& x, const std::string& name);

  Builder& builder_;
  graph::Node node_;
  Tensor leader_;
};

}  // namespace inlay::dsl
