#include "ops/fallback.h"

#include <fmt/format.h>

#include <algorithm>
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
    View from = {const_cast<std::byte*>(constant.bytes().data()), constant.dtype(), sizes,
                 dense_strides(sizes, row_major(sizes.size()))};
    View to = {destination, constant.dtype(), sizes, dense_strides(sizes, order)};
    const int64_t pieces = ceil_div(std::ssize(constant.bytes()), kCopyPartBytes);
    if (pieces <= 1) {
      reference::copy(from, to);
      return;
    }

    // A large one goes in pieces of its outermost axis, and gives their pages back as it does.
    const size_t axis =
        std::ranges::find_if(sizes, [](int64_t n) { return n > 1; }) - sizes.begin();
    const int64_t length = ceil_div(sizes[axis], pieces);
    for (int64_t left = sizes[axis]; left > 0; left -= length) {
      from.sizes[axis] = to.sizes[axis] = std::min(length, left);
      reference::copy(from, to);
      constant.bytes().release_pages();
      for (View* view : {&from, &to}) {
        view->data += view->sizes[axis] * view->strides[axis] * size_of(view->dtype);
      }
    }
  };
  return {
      .key = fmt::format("plain {} {}", constant.id(), describe(order)),
      .bytes = static_cast<int64_t>(constant.bytes().size()),
      .source = constant.bytes(),
      .pack = pack,
  };
}

}  // namespace inlay::ops
