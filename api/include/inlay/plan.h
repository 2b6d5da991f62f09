// How a model will run at given shapes: every method and every byte, decided in advance.

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "inlay/plan_report.h"
#include "inlay/types.h"

namespace inlay {

namespace runtime {
struct Program;
}

// A handle to immutable data, made by Model::plan. It may outlive the model. Thread-safe.
class Plan {
 public:
  // In the model's order, with every dimension known.
  const std::vector<TensorInfo>& inputs() const;
  const std::vector<TensorInfo>& outputs() const;

  const PlanReport& report() const;

  // How large an Arena must be: the part of MemoryReport::arena_bytes that is in host memory.
  int64_t arena_bytes() const;

 private:
  friend class DeviceTensor;
  friend class Model;
  friend class PlanCache;
  struct Origin;
  Plan(std::shared_ptr<const runtime::Program> program, Origin origin);

  std::shared_ptr<const runtime::Program> program_;
  std::shared_ptr<const Origin> origin_;
};

}  // namespace inlay
