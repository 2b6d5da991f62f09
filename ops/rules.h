// When the methods that every back end has can apply. Each rule returns why not, or nothing.

#pragma once

#include <initializer_list>
#include <optional>

#include "graph/geometry.h"
#include "ops/filter.h"
#include "ops/method.h"

namespace inlay::ops {

std::optional<Decline> decline_empty(const Request& request);

// Unless each of these operands is a constant, or absent.
std::optional<Decline> decline_computed(const Request& request,
                                        std::initializer_list<size_t> operands);

// What few tuned methods take, such as an empty tensor, or a layer whose weights are not constant.
std::optional<Decline> decline_any(const Request& request);

std::optional<Decline> decline_pointwise(const graph::Geometry& geometry);
std::optional<Decline> decline_depthwise(const Filter& filter);

// Whether a deconvolution's kernel equals its stride, so that each output has exactly one tap.
// Its method is then `gemm`.
bool taps_tile_the_output(const graph::Geometry& geometry);

}  // namespace inlay::ops
