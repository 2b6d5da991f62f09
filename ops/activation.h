// What each activation computes, in double: for the reference kernels and for quantised tables.

#pragma once

#include "graph/operators.h"

namespace inlay::ops {

double activate(const graph::Unary& unary, double x);
double activate(const graph::Clamp& clamp, double x);

}  // namespace inlay::ops
