// The planner on seeded graphs.

#include <doctest/doctest.h>

#include "tests/support/random_graph.h"

namespace inlay::testing {
namespace {

using graph::ValueId;

TEST_CASE("random graphs agree with the reference") {
  for (uint32_t seed = 0; seed < cases(2000); ++seed) {
    INFO("seed ", seed);
    check_against_reference(random_graph(seed));
  }
}

// The reference back end shares memory too. Constant folding does not, so it checks the planner.
TEST_CASE("random graphs agree with their value as constants") {
  for (uint32_t seed = 0; seed < cases(1000); ++seed) {
    INFO("seed ", seed);
    const Network net = random_graph(seed);
    Network folded;
    for (ValueId id = 0; id < std::ssize(net.graph.values()); ++id) {
      if (const graph::Node* node = net.graph.producer(id)) {
        folded.add(node->op, node->inputs);
      } else if (const graph::Constant* constant = net.graph.constant(id)) {
        folded.graph.add_constant("constant", *constant);
      } else {
        folded.graph.add_constant("input", graph::Constant::of(net.graph.sizes(id), net.inputs[0]));
      }
    }
    for (const graph::Output& output : net.graph.outputs()) folded.output(output.value);
    check_close(run(net, {.backend = Backend::reference}), run(folded, {}));
  }
}

}  // namespace
}  // namespace inlay::testing
