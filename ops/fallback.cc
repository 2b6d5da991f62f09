#include "ops/fallback.h"

#include <fmt/format.h>

#include <cstring>

#include "ops/reference/reference.h"

namespace inlay::ops {
namespace {

constexpr std::string_view kName = "reference";
constexpr double kCopyCyclesPerElement = 4;

// A smaller copy is over before a second thread has woken.
constexpr int64_t kCopyPartBytes = 1 << 20;

// Plain loops take any strides, so keeping the first operand's layout spares the next layer a copy.
Order output_order(const Request& request) {
  const size_t rank = request.graph.value(request.node().output).type.shape.size();
  const Order& first = request.orders[request.node().inputs.front()];
  return first.size() == rank && !request.ends_in_output ? first : row_major(rank);
}

Answer propose(const Request& request) {
  Proposal proposal{.reason = "plain loops", .output_order = output_order(request)};
  for (const graph::ValueId input : request.node().inputs) {
    proposal.inputs.push_back({input, input == graph::kAbsent ? Order() : request.orders[input]});
  }
  proposal.kernel = [function = reference::function_for(request.graph, request.node())](
                        const Call& call) { function(call.inputs, call.output); };
  return proposal;
}

}  // namespace

Method reference_method() {
  return {kName, kName, [](const graph::Op& /*op*/) { return true; }, propose};
}

Proposal reference_copy(const TensorType& type, const Order& to) {
  return {
      .cycles = kCopyCyclesPerElement * static_cast<double>(element_count(to_sizes(type.shape))),
      .output_order = to,
      .kernel = [](const Call& call) { reference::copy(call.inputs[0], call.output); },
  };
}

Proposal byte_copy(int64_t bytes) {
  return {
      .tiling = {.whole = {.columns = {0, bytes}}, .column_parts = ceil_div(bytes, kCopyPartBytes)},
      .kernel =
          [](const Call& call) {
            const Range part = call.box.columns;
            std::memcpy(call.output.data + part.begin, call.inputs[0].data + part.begin,
                        part.size());
          },
  };
}

Backend reference_backend() {
  return {
      .name = kName,
      .instruction_set = "scalar",
      .copy = [](const TensorType& type, const Order& /*from*/, const Order& to,
                 int /*threads*/) { return reference_copy(type, to); },
  };
}

Packing plain_packing(const graph::Constant& constant, const Order& order) {
  const auto pack = [constant, order](std::byte* destination) {
    const Sizes& sizes = constant.sizes();
    auto* source = const_cast<std::byte*>(constant.bytes().data());
    reference::copy(
        {source, constant.dtype(), sizes, dense_strides(sizes, row_major(sizes.size()))},
        {destination, constant.dtype(), sizes, dense_strides(sizes, order)});
  };
  return {
      .key = fmt::format("plain {} {}", constant.id(), describe(order)),
      .bytes = static_cast<int64_t>(constant.bytes().size()),
      .source = constant.bytes(),
      .pack = pack,
  };
}

}  // namespace inlay::ops
