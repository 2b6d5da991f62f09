// The ONNX importer. docs/onnx.md lists what it accepts.

#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "graph/graph.h"
#include "graph/passes/passes.h"

namespace inlay::onnx {

// `directory` is where side files are found; a model that comes from memory has none. Raw weights
// stay slices of `bytes` or of a mapped side file. `evaluate` computes the operands that must
// be known at import, such as scales.
//
// Throws Error(invalid) at the first sign of damage, and otherwise one Error(unsupported) that
// lists everything the model uses and Inlay lacks.
graph::Graph read(const Bytes& bytes, const std::optional<std::filesystem::path>& directory,
                  const graph::Evaluator& evaluate);

// The operators that `read` knows, in order, by domain. ONNX's own is "".
std::map<std::string, std::vector<std::string>> operator_names();

}  // namespace inlay::onnx
