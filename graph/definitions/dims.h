// Arithmetic on dimensions that may be open, which is to say named or unknown.
//
// A result is as definite as its operands allow. Nothing is refused that some choice of sizes would
// make right: once the sizes are chosen, the same code runs again and checks the rest.

#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "inlay/types.h"

namespace inlay::graph {

// What is known of a size that both describe. Nothing, if they contradict each other.
std::optional<Dim> unify(const Dim& a, const Dim& b);

// The product of the known dimensions. Throws if no tensor is that large.
int64_t known_count(std::span<const Dim> dims);

// The product of them all, divided by `divisor`. An open dimension keeps its name if the rest
// cancel out.
Dim product(std::span<const Dim> dims, int64_t divisor = 1);

// By NumPy's rule. Nothing, if the shapes do not broadcast.
std::optional<Shape> broadcast(std::span<const Dim> a, std::span<const Dim> b);

// `shape` without the axes at these positions.
Shape without_axes(const Shape& shape, const Sizes& positions);

}  // namespace inlay::graph
