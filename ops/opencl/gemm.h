// A launch of kernels/gemm.cl. The methods in linear.cc differ only in the products they ask for.

#pragma once

#include <optional>

#include "graph/geometry.h"
#include "ops/filter.h"
#include "ops/lattice.h"
#include "ops/opencl/builder.h"

namespace inlay::ops::opencl {

// Along one axis, position j of the window gives `phases` outputs, from `outputs.at(j)` on.
struct Scatter {
  Lattice outputs;
  int64_t phases = 1;
};

struct Product {
  graph::Geometry window;
  Filter filter;  // With a column for each phase and output channel.
  Scatter y;
  Scatter x;
  bool transposed = false;  // The window is a deconvolution's own.
};

// What the products of one layer share.
struct Layer {
  Space space;
  Sizes input_axes;  // As in Part::Tensor.
  Order input_order;
  Order output_order;

  // Of weights that are an operand like any other. The filter then only gives their sizes.
  std::optional<Sizes> weight_axes;
};

// The convolution of a node.
Product whole_product(const Request& request);

// A deconvolution as one convolution, if all its phases have the same window.
std::optional<Product> only_product_of_phases(const Request& request);

// The numbers of kernels/scatter.cl.
void add_scatter(Builder& builder, const Product& product);

// A launch for each product, with as much of the chain as their epilogue takes.
Answer propose_products(const Target& target, const Request& request, std::string reason,
                        const Layer& layer, std::span<const Product> products);

}  // namespace inlay::ops::opencl
