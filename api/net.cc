// The two ends of a Net that the front end cannot supply: kernels to convert its weights, and the
// Model that comes of it.

#include "inlay/net.h"

#include <utility>

#include "base/fail.h"
#include "frontends/dsl/builder.h"
#include "inlay/model.h"
#include "ops/reference/reference.h"

namespace inlay {

Net::Net(std::string name, Weights weights, Rounding rounding)
    : Net(std::make_shared<dsl::Builder>(
          graph::Graph(std::move(name), rounding),
          dsl::WeightReader(std::move(weights), ops::reference::evaluate))) {}

Model Net::build() const {
  const graph::Graph& graph = builder_->graph();
  require(!graph.outputs().empty(), "the net '{}' has no output; name one with output()",
          graph.name());
  return Model(graph);
}

}  // namespace inlay
