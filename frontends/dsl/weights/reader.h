// Gets weights from a source in the shape and type that a layer needs, or says why it cannot.
// Numbers are converted, and bytes never reinterpreted.

#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "frontends/dsl/weights/source.h"
#include "graph/passes/passes.h"
#include "inlay/weights.h"

namespace inlay::dsl {

// Of any width, including those that layers do not compute in.
bool is_float(DType dtype);

class WeightReader {
 public:
  WeightReader(Weights source, graph::Evaluator evaluate)
      : source_(std::move(source)), evaluate_(std::move(evaluate)) {}

  std::optional<graph::Constant> find(const Wanted& wanted) const;

  // In the type that it has. Throws if it is missing or has another shape.
  graph::Constant stored(const Wanted& wanted) const;

  // In this type. Floats convert to each other, and quantised integers to floats.
  graph::Constant read(const Wanted& wanted, DType dtype) const;

  // Of an integer weight, from its name with "_scale" and, if there is one, with "_zero_point".
  Quantization quantization(const Wanted& wanted, DType dtype) const;

 private:
  [[noreturn]] void refuse_missing(const Wanted& wanted) const;
  graph::Constant convert(const graph::Constant& constant, const graph::Op& op,
                          std::optional<Quantization> quantization = {}) const;

  Weights source_;  // May be null.
  graph::Evaluator evaluate_;
};

}  // namespace inlay::dsl
