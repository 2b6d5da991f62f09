#include "frontends/tflite/sparse.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "frontends/common/expansion.h"
#include "graph/graph.h"

namespace inlay::tflite {
namespace {

// Without a limit, a few bytes of a file could ask for any amount of memory. Pruned networks keep
// one weight in a hundred or more, so a tensor may be this many times its values, and a bit more.
constexpr int64_t kMaxGrowthFactor = 1000;
constexpr int64_t kMaxExtraBytes = int64_t{1} << 20;

// An axis of the dense tensor once its blocks are split off.
struct Axis {
  int64_t size;
  int64_t stride;
};

Sizes list_of(schema::IndexList type, const void* list) {
  require(list != nullptr, "a compressed level lacks its segments or indices");
  switch (type) {
    using enum schema::IndexList;
    case Int32List:
      return integers_of(static_cast<const schema::Int32List*>(list)->values());
    case Uint16List:
      return integers_of(static_cast<const schema::Uint16List*>(list)->values());
    case Uint8List:
      return integers_of(static_cast<const schema::Uint8List*>(list)->values());
    default:
      unsupported("sparse indices of type {}", static_cast<int>(type));
  }
}

// The tensor's axes, counted in blocks, and then the axes of a block.
std::vector<Axis> split_axes(const schema::Sparsity& sparsity, const Sizes& sizes) {
  const Sizes order = integers_of(sparsity.traversal_order());
  const Sizes blocked = integers_of(sparsity.block_map());
  const int64_t rank = std::ssize(sizes);
  const int64_t count = rank + std::ssize(blocked);
  require(std::cmp_less_equal(count, 2 * graph::kMaxRank) &&
              length_of(sparsity.levels()) == count &&
              std::ranges::is_permutation(order, frontends::axis_range(0, count)),
          "the sparse tensor's levels are not an order of its {} axes", count);

  std::vector<Axis> axes(rank);
  for (int64_t axis = rank - 1, stride = 1; axis >= 0; stride *= sizes[axis--]) {
    axes[axis] = {.size = sizes[axis], .stride = stride};
  }
  for (const int64_t axis : blocked) {
    const auto level = std::ranges::find(order, std::ssize(axes)) - order.begin();
    const int64_t block = sparsity.levels()->Get(level)->dense_size();
    require(axis >= 0 && axis < rank && block > 0 && axes[axis].size % block == 0,
            "axis {} of {} does not divide into blocks of {}", axis, to_string(sizes), block);
    const Axis whole = axes[axis];
    axes[axis] = {.size = whole.size / block, .stride = whole.stride * block};
    axes.push_back({.size = block, .stride = whole.stride});
  }
  return axes;
}

// These two go from the dense tensor's offset for each branch to its offset for each child.

Sizes descend_dense(const Sizes& branches, const schema::Level& level, Axis axis) {
  require(level.dense_size() == axis.size, "a dense level has size {}, but its axis has {}",
          level.dense_size(), axis.size);
  Sizes children;
  for (const int64_t offset : branches) {
    for (int64_t i = 0; i < axis.size; ++i) children.push_back(offset + i * axis.stride);
  }
  return children;
}

Sizes descend_compressed(const Sizes& branches, const schema::Level& level, Axis axis) {
  const Sizes segments = list_of(level.segments_type(), level.segments());
  const Sizes indices = list_of(level.indices_type(), level.indices());
  require(segments.size() == branches.size() + 1 && std::ranges::is_sorted(segments) &&
              segments.front() == 0 && segments.back() == std::ssize(indices),
          "a compressed level does not share its {} indices among {} branches", indices.size(),
          branches.size());
  Sizes children;
  for (size_t p = 0; p < branches.size(); ++p) {
    require(segments[p + 1] - segments[p] <= axis.size, "a segment is longer than its axis");
    for (int64_t i = segments[p]; i < segments[p + 1]; ++i) {
      require(indices[i] >= 0 && indices[i] < axis.size, "a sparse index is {}, on an axis of {}",
              indices[i], axis.size);
      children.push_back(branches[p] + indices[i] * axis.stride);
    }
  }
  return children;
}

}  // namespace

Bytes densify(const schema::Sparsity& sparsity, const Sizes& sizes, int64_t element_bytes,
              const Bytes& values) {
  const int64_t dense_bytes = element_count(sizes) * element_bytes;
  if (dense_bytes == 0) return {};
  const int64_t stored_bytes = std::ssize(values.span());
  if (dense_bytes > kMaxGrowthFactor * stored_bytes + kMaxExtraBytes) {
    unsupported("a sparse tensor that grows over {}-fold; store it dense", kMaxGrowthFactor);
  }

  const std::vector<Axis> axes = split_axes(sparsity, sizes);
  Sizes offsets = {0};
  for (size_t i = 0; i < axes.size(); ++i) {
    const schema::Level& level = *sparsity.levels()->Get(i);
    const auto descend =
        level.format() == schema::LevelFormat::DENSE ? descend_dense : descend_compressed;
    offsets = descend(offsets, level, axes[sparsity.traversal_order()->Get(i)]);
  }
  require(std::ssize(offsets) * element_bytes == stored_bytes,
          "the sparse tensor has places for {} values, but {} bytes of them", offsets.size(),
          stored_bytes);

  std::vector<std::byte> dense(dense_bytes);
  for (size_t i = 0; i < offsets.size(); ++i) {
    std::memcpy(&dense[offsets[i] * element_bytes], values.data() + i * element_bytes,
                element_bytes);
  }
  return Bytes(std::move(dense));
}

}  // namespace inlay::tflite
