// The method of a constant Pad and of InsertZeros. Both fill the output, and put the input on a
// lattice in it.

#include <vector>

#include "graph/geometry.h"
#include "ops/cpu/image.h"
#include "ops/cpu/methods.h"
#include "ops/cpu/tiling.h"
#include "ops/elements.h"

namespace inlay::ops::cpu {
namespace {

constexpr double kElementCycles = 0.5;

// Where the input goes along each axis.
std::vector<Lattice> lattices_of(const graph::Graph& graph, const graph::Node& node) {
  std::vector<Lattice> lattices(graph.sizes(node.output).size());
  if (std::holds_alternative<graph::Pad>(node.op)) {
    const Sizes pads = graph.constant(node.inputs[1])->integers();
    for (size_t axis = 0; axis < lattices.size(); ++axis) lattices[axis].first = pads[axis];
  } else {
    const auto [y, x] = graph::geometry_of(graph, node);
    if (lattices.size() == 4) lattices[2] = {-y.begin, y.stride};
    lattices.back() = {-x.begin, x.stride};
  }
  return lattices;
}

// One axis of the output.
struct Placement {
  Lattice lattice;
  int64_t inputs = 1;

  // The inputs that land in `outputs`.
  Range sources(Range outputs) const { return lattice.within(outputs).within({0, inputs}); }
};

}  // namespace

Answer propose_embed(const Kernels& /*kernels*/, const Request& request) {
  const graph::Graph& graph = request.graph;
  const graph::Node& node = request.node();
  const Sizes sizes = graph.sizes(node.output);
  const auto* pad = std::get_if<graph::Pad>(&node.op);
  const graph::Constant* value = graph.constant(node.input(2));
  if (pad != nullptr && pad->mode != graph::Pad::Mode::constant) {
    return Decline{"it only pads with a constant"};
  }
  if (value == nullptr && node.input(2) != graph::kAbsent) {
    return Decline{"the value is not a constant"};
  }
  if (sizes.size() > Axes::kMost) return Decline{"the input has more than four axes"};

  const Order& order = request.orders[node.inputs[0]];
  const Axes axes = Axes::of_picture(sizes, order).value_or(Axes::innermost(order));
  const std::vector<Lattice> lattices = lattices_of(graph, node);
  const auto placement = [&](int64_t axis) {
    return axis == Axes::kNone ? Placement()
                               : Placement{lattices[axis], graph.sizes(node.inputs[0])[axis]};
  };

  const Element element = element_of(graph.value(node.output).type);
  const float centred = value ? floats_of(*value)[0] - static_cast<float>(element.zero_point) : 0;
  const Box whole = axes.whole(sizes);
  Proposal proposal = {
      .reason = "rows are filled, then copied into",
      .cycles = kElementCycles * static_cast<double>(element_count(sizes)),
      .inputs = {{node.inputs[0], order}},
      .output_order = order,
      .tiling = {whole},
      .bands = bands_for(axes, sizes.size()),
  };
  share_out(proposal, {request.threads});

  proposal.kernel =
      [axes, height = axes.height(sizes), images = placement(axes.image), rows = placement(axes.y),
       columns = placement(axes.x), channels = placement(axes.channel),
       filler = filled_with(centred, element, whole.channels.size())](const Call& call) {
        const Image input = Image::of(call.inputs[0], axes);
        const Image output = Image::of(call.output, axes);
        const Box& box = call.box;
        const DType dtype = call.output.dtype;
        const Range x = columns.sources(box.columns);
        const Range c = channels.sources(box.channels);
        for_each_row(box.rows, height, [&](int64_t n, int64_t y, int64_t /*index*/) {
          copy_pixels({const_cast<std::byte*>(filler.data()), 0, size_of(dtype)},
                      output.run(n, y, {box.columns.begin}, box.channels.begin), box.columns.size(),
                      box.channels.size(), dtype);
          const Range image = images.sources({n, n + 1});
          const Range row = rows.sources({y, y + 1});
          if (image.empty() || row.empty() || x.empty() || c.empty()) return;
          Run to = output.run(n, y, {columns.lattice.at(x.begin), columns.lattice.step},
                              channels.lattice.at(c.begin));
          to.channel_stride *= channels.lattice.step;
          copy_pixels(input.run(image.begin, row.begin, {x.begin}, c.begin), to, x.size(), c.size(),
                      dtype);
        });
      };
  return proposal;
}

}  // namespace inlay::ops::cpu
