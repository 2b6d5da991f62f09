// The methods with a thread for each output, which reads its own window: depthwise and pooling.

#include <algorithm>
#include <utility>

#include "ops/filter.h"
#include "ops/opencl/builder.h"
#include "ops/opencl/matrix.h"
#include "ops/opencl/methods.h"
#include "ops/quantization.h"
#include "ops/rules.h"

namespace inlay::ops::opencl {
namespace {

// Up to this many bytes add up exactly in f32.
constexpr int64_t kMostPoolTaps = 1 << 16;

// All that the two kernels have in common.
Builder begin(const Target& target, const Request& request, Proposal& proposal,
              std::string kernel) {
  const Sizes sizes = request.graph.sizes(request.node().output);
  const Space space = Space::of_image(sizes);
  const Stages stages = stages_after(request.graph, request.chain, {1, kMostOperands});
  proposal.output_order = result_order(request, stages, channels_last(sizes.size()));
  Builder builder(target, proposal, std::move(kernel), space, space.lanes());
  builder.source(request, request.orders[request.node().inputs[0]], space.axes);
  builder.window(graph::geometry_of(request.graph, request.node()));
  builder.epilogue(request, stages, 1);
  return builder;
}

// What an average multiplies its sum by, for each number of rows and of columns that count.
std::vector<float> average_scales(const Request& request, const graph::Geometry& geometry) {
  const bool quantized = request.graph.value(request.node().output).type.quantization.has_value();
  std::vector<float> scales;
  for (int64_t rows = 0; rows <= geometry.y.kernel; ++rows) {
    for (int64_t columns = 0; columns <= geometry.x.kernel; ++columns) {
      const int64_t count = std::max<int64_t>(rows * columns, 1);
      scales.push_back(quantized ? rescale_of(request.graph, request.node(), count).scale
                                 : 1 / static_cast<float>(count));
    }
  }
  return scales;
}

}  // namespace

Answer propose_depthwise(const Target& target, const Request& request) {
  const Filter filter = Filter::of(request.graph, request.node());
  if (auto declined = decline_depthwise(filter)) return *declined;

  Proposal proposal = {.reason = "each channel has its own filter, so threads run across channels"};
  Builder builder = begin(target, request, proposal, "depthwise");
  add_depthwise_weights(builder, filter);
  std::move(builder).launch_over_space(filter.rows());
  return proposal;
}

Answer propose_pool(const Target& target, const Request& request) {
  const auto& op = std::get<graph::Pool>(request.node().op);
  const graph::Geometry geometry = graph::geometry_of(request.graph, request.node());
  const int64_t taps = geometry.y.kernel * geometry.x.kernel;
  if (taps > kMostPoolTaps) {
    return Decline{fmt::format("the window has more than {} taps", kMostPoolTaps)};
  }

  Proposal proposal = {.reason = "threads run across channels"};
  Builder builder = begin(target, request, proposal, "pool");
  builder.flag("AVERAGE", op.kind == graph::Pool::Kind::average);
  if (op.kind == graph::Pool::Kind::average) {
    for (const auto& [suffix, axis] : {std::pair("x", geometry.x), std::pair("y", geometry.y)}) {
      builder.number(std::string("counted_begin_") + suffix, op.count_padding ? -axis.begin : 0);
      builder.number(std::string("counted_end_") + suffix,
                     axis.input + (op.count_padding ? axis.end : 0));
    }
    builder.table("scales", average_scales(request, geometry),
                  {geometry.x.kernel + 1, geometry.y.kernel + 1}, kColumn);
  }
  std::move(builder).launch_over_space(taps);
  return proposal;
}

}  // namespace inlay::ops::opencl
