// Inlay's own format, in its two forms: the .inlay file and JSON. Both follow schemas/model.fbs,
// and both give back whatever a Graph holds. docs/file-format.md describes them.
//
// The readers trust nothing. Damage is an Error(invalid); anything that only a later release
// understands is an Error(unsupported). The writers leave it to the caller to commit the file.

#pragma once

#include "base/bytes.h"
#include "graph/graph.h"
#include "inlay/output_file.h"

namespace inlay::native {

// Whether the bytes begin as a .inlay file does.
bool is_inlay(const Bytes& bytes);

// The graph's weights are slices of `bytes`, and are not touched.
graph::Graph read(const Bytes& bytes);

// Streams the weights, and releases their pages as it goes.
void write(const graph::Graph& graph, OutputFile& file);

graph::Graph read_json(const Bytes& bytes);
void write_json(const graph::Graph& graph, OutputFile& file);

}  // namespace inlay::native
