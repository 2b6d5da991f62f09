// A network, loaded and checked.

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "inlay/plan.h"
#include "inlay/plan_options.h"
#include "inlay/types.h"

namespace inlay {

namespace graph {
class Graph;
}

struct ModelSummary {
  std::string name;
  std::map<std::string, int64_t> operators;  // How many nodes each has.
  int64_t parameters = 0;
  int64_t weights_bytes = 0;  // As stored.
};

struct TuneReport {
  std::string path;  // Of the measurements.
  int trials = 0;
  double before_ms = 0;  // The time of all the device's steps.
  double after_ms = 0;
};

// A handle: copies share one immutable network, and the weights that its sessions have packed.
// Thread-safe.
class Model {
 public:
  // Reads .inlay, its JSON form, ONNX or TFLite. The file is mapped: while the model lives it may
  // be replaced or deleted, but not rewritten in place.
  static Model load(const std::filesystem::path& path);

  // The same from memory, which is copied.
  static Model load(std::span<const std::byte> bytes);

  // Writes .inlay, or its JSON form if the path ends in .json. A failure leaves an old file whole.
  void save(const std::filesystem::path& path) const;

  std::vector<TensorInfo> inputs() const;
  std::vector<TensorInfo> outputs() const;
  ModelSummary summary() const;

  // Every tensor that the model computes, in order.
  std::vector<TensorInfo> tensors() const;

  // The part of the model that computes these, as its outputs. Each name is an output's, a tensor's
  // or a node's. The two models share their weights.
  Model with_outputs(const std::vector<std::string>& names) const;

  // Checks the model against concrete shapes and decides how to run it. Allocates no tensors.
  Plan plan(const PlanOptions& options = {}) const;

  // For the opencl back end: times other tile sizes and methods on the device, and leaves the
  // results in OpenClOptions::tuning for later plans. A trial takes as long as a first prepare().
  TuneReport tune(const PlanOptions& options, int trials) const;

 private:
  friend class Net;
  friend class PlanCache;
  struct State;
  explicit Model(const graph::Graph& graph);
  explicit Model(State state);

  // For a session that replans, and will soon read the same few pages of the file again.
  Plan plan_keeping_pages(const PlanOptions& options) const;

  std::shared_ptr<const State> state_;
};

}  // namespace inlay
