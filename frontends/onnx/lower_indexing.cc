// Operators that read or write where another tensor points.

#include <vector>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

using graph::GridSample;
using graph::Resize;
using graph::Scatter;

// The last axis of `tuples` has an index for each of the axes after the batch's.
std::vector<Term> indices_in(const Term& tuples, int64_t batch_axes) {
  const Dim length = tuples.dim(-1);
  if (!length.known()) unsupported("indices whose last axis has a size that varies");
  require(length.size > 0 && length.size <= int64_t{graph::kMaxRank} && batch_axes >= 0 &&
              batch_axes < tuples.rank(),
          "indices of {} do not go with {} batch axes", to_string(tuples.shape()), batch_axes);
  std::vector<Term> indices;
  indices.reserve(batch_axes + length.size);
  for (int64_t i = 0; i < length.size; ++i) indices.push_back(tuples.picked(-1, i));
  const Term places = indices.front();
  for (int64_t i = 0; i < batch_axes; ++i) indices.insert(indices.begin() + i, places.positions(i));
  return indices;
}

// The input at position 1, which has as many axes as the data.
std::vector<Term> read_element_indices(Node& node) {
  const int64_t axis = node.integer("axis", 0);
  const Term indices = node.term(1);
  require(indices.rank() == node.term(0).rank(), "the indices have {} axes, but the data has {}",
          indices.rank(), node.term(0).rank());
  return indices_along(axis, indices);
}

void gather_elements(Node& node) {
  const std::vector<Term> indices = read_element_indices(node);
  node.produce(node.term(0).apply(graph::Lookup{}, indices));
}

void gather_nd(Node& node) {
  const int64_t batch_axes = node.integer("batch_dims", 0);
  node.produce(node.term(0).apply(graph::Lookup{}, indices_in(node.term(1), batch_axes)));
}

template <bool kByTuples>
void scatter(Node& node) {
  using enum Scatter::Kind;
  const Scatter op{node.choice<Scatter::Kind>(
      "reduction",
      {{"none", replace}, {"add", add}, {"mul", multiply}, {"min", minimum}, {"max", maximum}})};
  std::vector<Term> operands = kByTuples ? indices_in(node.term(1), 0) : read_element_indices(node);
  operands.insert(operands.begin(), node.term(2));
  node.produce(node.term(0).apply(op, operands));
}

void grid_sample(Node& node) {
  using enum Resize::Mode;
  using enum GridSample::Border;
  const GridSample op{
      .mode = node.choice<Resize::Mode>("mode", {{"linear", linear},
                                                 {"bilinear", linear},
                                                 {"nearest", nearest},
                                                 {"cubic", cubic},
                                                 {"bicubic", cubic}}),
      .border = node.choice<GridSample::Border>(
          "padding_mode", {{"zeros", zeros}, {"border", edge}, {"reflection", reflect}}),
      .align_corners = node.flag("align_corners")};
  node.produce(op, {node.input(0), node.input(1)});
}

// Each place is theta's last column, plus each of its coordinates times a column.
void affine_grid(Node& node) {
  const bool align_corners = node.flag("align_corners");
  const Term theta = node.term(0).widened();
  const Term sizes = node.sizing_term(1, "size");
  const int64_t axes = sizes.dim(0).size - 2;
  if (axes != 2 && axes != 3) unsupported("a size that is not known to have 4 or 5 entries");
  const auto column = [&](int64_t i) {
    return theta.picked(2, i).unsqueezed(axis_range(1, 1 + axes));
  };
  Term grid = column(axes);
  for (int64_t i = 0; i < axes; ++i) {
    const Term count = sizes.picked(0, -1 - i);
    const Term steps =
        count.apply(graph::Iota{}).cast(theta.dtype()).unsqueezed(axis_range(1, 2 + i));
    const Term length = count.cast(theta.dtype());
    const Term last = (length - 1).apply(graph::Binary::Kind::maximum, theta.like(1));
    grid = grid + ((align_corners ? steps * 2 / last : (steps * 2 + 1) / length) - 1) * column(i);
  }
  node.produce(grid.narrowed(node.term(0).dtype()));
}

}  // namespace

Lowerings indexing_lowerings() {
  return {
      {"AffineGrid", affine_grid},  {"GatherElements", gather_elements},
      {"GatherND", gather_nd},      {"GridSample", grid_sample},
      {"Scatter", scatter<false>},  {"ScatterElements", scatter<false>},
      {"ScatterND", scatter<true>},
  };
}

}  // namespace inlay::onnx
