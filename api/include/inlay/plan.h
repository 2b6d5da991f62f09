// How a model will run at given shapes: every method and every byte, decided in advance.

#pragma once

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

 private:
  friend class DeviceTensor;
  friend class Model;
  friend class Session;
  explicit Plan(std::shared_ptr<const runtime::Program> program);

  std::shared_ptr<const runtime::Program> program_;
};

}  // namespace inlay
