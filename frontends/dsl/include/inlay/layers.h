// The layers of a Net. Options are given by name, in the order declared, and these are common:
//
//   name      Within the scope, it finds the layer's weights and labels it in plans and errors.
//             Layers of one name share their weights. Without it, a layer is numbered: "relu#2".
//   encoding  How the result is stored, where the input is quantised. It defaults to the input's,
//             except that a layer with a weighted sum then gives the i32 sums, for a Requantize.
//   method    How to compute it, as in "direct". PlanOptions::methods overrides it.
//
// A negative axis counts from the end. Every option has an initialiser, since -Wextra would
// otherwise warn wherever one is left out.

#pragma once

// IWYU pragma: begin_exports
#include "inlay/layers/arithmetic.h"
#include "inlay/layers/conversion.h"
#include "inlay/layers/linear.h"
#include "inlay/layers/movement.h"
#include "inlay/layers/selection.h"
#include "inlay/layers/sequences.h"
#include "inlay/layers/spatial.h"
#include "inlay/layers/window.h"
// IWYU pragma: end_exports
