// Control flow.

#include <optional>
#include <vector>

#include "frontends/common/refusals.h"
#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

ValueId unless_refused(ValueId result) {
  if (result == graph::kAbsent) throw frontends::AlreadyRefused{};
  return result;
}

// A condition that is known already leaves the other branch unread. One that follows from the sizes
// of the inputs is decided by each plan.
void branch(Node& node) {
  node.ignore({"then_branch", "else_branch"});
  const Term condition = node.sizing_term(0, "cond");
  require(condition.dtype() == DType::boolean, "the condition is {}, but must be boolean",
          to_string(condition.dtype()));
  if (const std::optional<graph::Constant> known = node.scope().evaluate(condition.id())) {
    require(known->count() == 1, "the condition has {} elements", known->count());
    for (const ValueId result :
         node.branch(known->at<uint8_t>(0) != 0 ? "then_branch" : "else_branch")) {
      node.produce(unless_refused(result));
    }
    return;
  }
  const std::vector<ValueId> yes = node.branch("then_branch");
  const std::vector<ValueId> no = node.branch("else_branch");
  for (size_t i = 0; i < yes.size(); ++i)
    node.produce(graph::Choose{}, {condition.id(), unless_refused(yes[i]), unless_refused(no[i])});
}

}  // namespace

Lowerings control_lowerings() {
  return {
      {"If", branch},
  };
}

}  // namespace inlay::onnx
