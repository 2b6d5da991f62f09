// The order in which independent branches run.

#include "runtime/planner/order.h"

#include <doctest/doctest.h>

#include <set>
#include <string>
#include <vector>

#include "tests/support/networks.h"
#include "tests/support/random_graph.h"

namespace inlay::testing {
namespace {

using graph::ValueId;

std::vector<graph::Chain> ordered(const Network& net) {
  return runtime::order_branches(net.graph, graph::fuse_chains(net.graph));
}

// The chains' first nodes: "conv0 conv2".
std::string order_of(const Network& net) {
  std::string names;
  for (const graph::Chain& chain : ordered(net)) {
    names += (names.empty() ? "" : " ") + chain.front()->name;
  }
  return names;
}

ValueId sum(Network& net, ValueId a, ValueId b) {
  return net.binary(graph::Binary::Kind::add, a, b);
}

// Two branches that widen and narrow again, written a layer of each at a time.
ValueId interleaved(Network& net, ValueId x, int64_t width) {
  const ValueId a = net.conv(x, width, 1);
  const ValueId b = net.conv(x, width, 1);
  const ValueId narrow_a = net.conv(a, 4, 1);
  return sum(net, narrow_a, net.conv(b, 4, 1));
}

TEST_CASE("branches that are written side by side run one after the other") {
  Network net;
  net.output(interleaved(net, net.input({1, 4, 32, 32}), 256));
  CHECK(order_of(net) == "conv0 conv2 conv1 conv3");

  constexpr int64_t kWideMap = int64_t{256} * 32 * 32 * 4;
  const PlanReport report = plan_of(net, {.threads = 1, .bands = {Banding::never}});
  CHECK(report.memory.arena_bytes < kWideMap * 3 / 2);
  check_against_reference(net);
}

TEST_CASE("a hungry branch runs before one that leaves a large result") {
  Network net;
  const ValueId x = net.input({1, 4, 8, 8});
  const ValueId large = net.conv(x, 32, 1);
  const ValueId hungry = net.conv(net.conv(x, 128, 1), 1, 1);
  net.output(net.conv(sum(net, large, net.conv(hungry, 32, 1)), 1, 1));
  CHECK(order_of(net) == "conv1 conv2 conv0 conv3 conv5");
}

TEST_CASE("a hungry branch runs last if it can then free a large input") {
  Network net;
  const ValueId x = net.conv(net.input({1, 4, 8, 8}), 64, 1);
  const ValueId hungry = net.conv(net.conv(net.conv(x, 4, 1), 128, 1), 4, 1);
  const ValueId modest = net.conv(x, 4, 1);
  net.output(net.add(graph::Concat{1}, {hungry, modest}));
  CHECK(order_of(net) == "conv0 conv4 conv1 conv2 conv3 concat5");
}

TEST_CASE("only the branches that set the peak move") {
  Network net;
  net.output(interleaved(net, interleaved(net, net.input({1, 4, 8, 8}), 16), 128));
  CHECK(order_of(net) == "conv0 conv1 conv2 conv3 conv5 conv7 conv6 conv8");
}

TEST_CASE("nothing moves if the peak lies elsewhere") {
  Network net;
  net.output(net.conv(net.conv(interleaved(net, net.input({1, 4, 8, 8}), 16), 128, 1), 1, 1));
  CHECK(order_of(net) == "conv0 conv1 conv2 conv3 conv5 conv6");
}

TEST_CASE("in random graphs, every node still runs once, after its operands") {
  int moved = 0;
  for (uint32_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    const Network net = random_graph(seed);
    std::set<const graph::Node*> done = {nullptr};
    for (const graph::Chain& chain : ordered(net)) {
      for (const graph::Node* node : chain) {
        for (const ValueId input : node->inputs) REQUIRE(done.contains(net.graph.producer(input)));
        REQUIRE(done.insert(node).second);
      }
    }
    CHECK(done.size() == net.graph.nodes().size() + 1);
    if (ordered(net) != graph::fuse_chains(net.graph)) ++moved;
  }
  CHECK(moved > 0);
}

}  // namespace
}  // namespace inlay::testing
