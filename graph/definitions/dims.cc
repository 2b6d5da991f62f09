#include "graph/definitions/dims.h"

#include <algorithm>
#include <functional>

namespace inlay::graph {
namespace {

std::optional<Dim> broadcast(const Dim& a, const Dim& b) {
  if (a.size == 1) return b;
  if (b.size == 1) return a;
  if (a.known() || b.known()) return unify(a, b);
  return a == b ? a : Dim{};  // Either may turn out to be 1.
}

}  // namespace

std::optional<Dim> unify(const Dim& a, const Dim& b) {
  if (a.known() && b.known() && a.size != b.size) return std::nullopt;
  return a.known() || (!b.known() && !a.name.empty()) ? a : b;
}

int64_t known_count(std::span<const Dim> dims) {
  Sizes sizes;
  for (const Dim& dim : dims) sizes.push_back(dim.known() ? dim.size : 1);
  return element_count(sizes);
}

Dim product(std::span<const Dim> dims, int64_t divisor) {
  const auto is_open = std::not_fn(&Dim::known);
  const int64_t open = std::ranges::count_if(dims, is_open);
  const int64_t count = known_count(dims);
  if (open == 0 || count == 0) return count / divisor;
  return open == 1 && count == divisor ? *std::ranges::find_if(dims, is_open) : Dim{};
}

std::optional<Shape> broadcast(std::span<const Dim> a, std::span<const Dim> b) {
  if (a.size() < b.size()) std::swap(a, b);
  Shape shape(a.begin(), a.end());
  const std::span<Dim> shared = std::span(shape).last(b.size());
  for (size_t i = 0; i < b.size(); ++i) {
    const std::optional<Dim> dim = broadcast(shared[i], b[i]);
    if (!dim) return std::nullopt;
    shared[i] = *dim;
  }
  return shape;
}

Shape without_axes(const Shape& shape, const Sizes& positions) {
  Shape rest;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (std::ranges::count(positions, axis) == 0) rest.push_back(shape[axis]);
  }
  return rest;
}

}  // namespace inlay::graph
