#include "inlay/model.h"

#include <optional>
#include <string_view>
#include <utility>

#include "api/inner_tensors.h"
#include "api/plan_origin.h"
#include "base/fail.h"
#include "frontends/native/native.h"
#include "frontends/onnx/onnx.h"
#include "frontends/tflite/tflite.h"
#include "graph/passes/passes.h"
#include "graph/signature.h"
#include "ops/reference/reference.h"
#include "runtime/planner/planner.h"
#include "runtime/tuner.h"

namespace inlay {

struct Model::State {
  // Reading and planning touch the small constants, and page in their neighbours with them.
  void release_pages() const {
    for (const graph::Value& value : graph.values()) {
      if (value.constant) value.constant->bytes().release_pages();
    }
  }

  // The reference back end runs the model as it was written.
  const graph::Graph& graph_for(Backend backend) const {
    return backend == Backend::reference ? graph : simplified;
  }

  graph::Graph graph;
  std::shared_ptr<runtime::WeightCache> weight_cache = std::make_shared<runtime::WeightCache>();
  graph::Graph simplified = graph::simplify_early(graph);
};

namespace {

namespace fs = std::filesystem;

bool looks_like_json(std::string_view text) {
  const size_t first = text.find_first_not_of("\xEF\xBB\xBF \t\r\n");  // A byte-order mark too.
  return first != std::string_view::npos && text[first] == '{';
}

// The contents decide. The extension only picks the reader that will best explain a damaged file.
graph::Graph read(const Bytes& bytes, const std::optional<fs::path>& path) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const fs::path extension = path ? path->extension() : "";
  if (native::is_inlay(bytes)) return native::read(bytes);
  if (tflite::is_tflite(bytes)) return tflite::read(bytes);
  if (looks_like_json(text) || extension == ".json") return native::read_json(bytes);
  if (extension == ".tflite") return tflite::read(bytes);
  if (extension == ".inlay") return native::read(bytes);
  return onnx::read(bytes, path ? std::optional(fs::absolute(*path).parent_path()) : std::nullopt,
                    ops::reference::evaluate);
}

}  // namespace

// Constants are folded once here, so that all plans share the weights that come of it.
Model::Model(const graph::Graph& graph)
    : Model(State{graph::fold_constants(graph, ops::reference::evaluate)}) {}

Model::Model(State state) : state_(std::make_shared<State>(std::move(state))) {
  state_->release_pages();
}

Model Model::load(const fs::path& path) {
  const Bytes bytes = Bytes::map(path);
  return in_context(path.string(), [&] { return Model(read(bytes, path)); });
}

Model Model::load(std::span<const std::byte> bytes) {
  return Model(read(Bytes::copy_of(bytes), std::nullopt));
}

void Model::save(const fs::path& path) const {
  OutputFile file(path);
  (path.extension() == ".json" ? native::write_json : native::write)(state_->graph, file);
  file.commit();
}

std::vector<TensorInfo> Model::inputs() const { return graph::inputs_of(state_->graph); }
std::vector<TensorInfo> Model::outputs() const { return graph::outputs_of(state_->graph); }

std::vector<TensorInfo> Model::tensors() const { return inner_tensors(state_->graph); }

Model Model::with_outputs(const std::vector<std::string>& names) const {
  require(!names.empty(), "a model needs at least one output");
  const graph::Graph& graph = state_->graph;
  return Model(State{graph::with_outputs(graph, find_tensors(graph, names)), state_->weight_cache});
}

ModelSummary Model::summary() const {
  ModelSummary summary = {state_->graph.name()};
  for (const graph::Node& node : state_->graph.nodes()) {
    ++summary.operators[std::string(graph::name_of(node.op))];
  }
  for (const graph::Value& value : state_->graph.values()) {
    if (!value.constant) continue;
    summary.parameters += value.constant->count();
    summary.weights_bytes += byte_count(value.type);
  }
  return summary;
}

Plan Model::plan(const PlanOptions& options) const {
  Plan plan = plan_keeping_pages(options);
  state_->release_pages();
  return plan;
}

Plan Model::plan_keeping_pages(const PlanOptions& options) const {
  return {std::make_shared<runtime::Program>(
              runtime::plan(state_->graph_for(options.backend), options, state_->weight_cache)),
          {*this, options}};
}

TuneReport Model::tune(const PlanOptions& options, int trials) const {
  const auto plan = [&](const PlanOptions& trial) {
    return runtime::plan(state_->graph, trial, state_->weight_cache);
  };
  const runtime::Tuned tuned = runtime::tune(plan, options, trials);
  using Milliseconds = std::chrono::duration<double, std::milli>;
  return {tuned.file, tuned.trials, Milliseconds(tuned.before).count(),
          Milliseconds(tuned.after).count()};
}

}  // namespace inlay
