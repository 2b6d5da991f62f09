// The TFLite importer. docs/tflite.md lists what it accepts.

#pragma once

#include "base/bytes.h"
#include "graph/graph.h"

namespace inlay::tflite {

// Whether the bytes carry the format's identifier.
bool is_tflite(const Bytes& bytes);

// Dense constants stay slices of `bytes`, which must start at an aligned address.
//
// Throws Error(invalid) at the first sign of damage, and otherwise one Error(unsupported) that
// lists everything the model uses and Inlay lacks.
graph::Graph read(const Bytes& bytes);

}  // namespace inlay::tflite
