#include "frontends/onnx/onnx.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "frontends/common/refusals.h"
#include "frontends/onnx/lowerings.h"
#include "frontends/onnx/node.h"
#include "frontends/onnx/proto.h"
#include "frontends/onnx/scope.h"

namespace inlay::onnx {
namespace {

// No plan can know the sizes of their results.
constexpr auto kShapedByValues =
    std::to_array<std::string_view>({"Compress", "NonMaxSuppression", "NonZero", "Unique"});

TensorType type_of(const proto::Input& input) {
  if (!input.element_type) unsupported("a type that is not a tensor");
  if (!input.shape) unsupported("no declared shape");
  TensorType type{to_dtype(*input.element_type), *input.shape};
  // Exporters' ways to say "any size". As names, they would tie unrelated axes together.
  for (Dim& dim : type.shape) {
    if (dim.size < -1 || dim.name == "?" || dim.name == "None" || dim.name == "-1") dim = {};
  }
  return type;
}

// Goes on past whatever is unsupported, so that all of it is found.
class Importer {
 public:
  Importer(const proto::Model& model, const std::optional<std::filesystem::path>& directory,
           const graph::Evaluator& evaluate, Labels input_labels)
      : model_(model),
        input_labels_(std::move(input_labels)),
        scope_(model.graph, directory, evaluate) {}

  const Labels& suggested_labels() const { return scope_.suggested_labels(); }

  graph::Graph run() {
    if (model_.opsets.contains("") && !is_supported(model_.opsets.at(""))) {
      refusals_.add(fmt::format("opset {}; export the model with one from {} to {}",
                                model_.opsets.at(""), kFirstOpset, kLastOpset));
    }
    for (const proto::Input& input : model_.graph.inputs) {
      if (!scope_.is_initializer(input.name)) add_input(input);
    }
    add_nodes(model_.graph);
    for (const std::string& name : model_.graph.outputs) {
      refusals_.attempt("output", name,
                        [&] { scope_.graph().add_output(name, scope_.find(name)); });
    }
    refusals_.throw_if_any();
    require(!model_.graph.outputs.empty(), "the model has no outputs");
    return graph::with_outputs(scope_.graph(), scope_.graph().outputs());  // Drops what is unused.
  }

 private:
  static bool is_supported(int64_t opset) { return kFirstOpset <= opset && opset <= kLastOpset; }

  void add_input(const proto::Input& input) {
    refusals_.attempt("input", input.name, [&] {
      TensorType type = type_of(input);
      if (input_labels_.contains(input.name)) type.quantization = input_labels_.at(input.name);
      scope_.define(input.name, scope_.graph().add_input(input.name, type));
    });
    scope_.give_up_on(input.name);
  }

  void add_nodes(const proto::Graph& source) {
    for (const std::string& name : source.sparse_initializers) {
      refusals_.add("sparse initializer", name);
      scope_.give_up_on(name);
    }
    for (const proto::Node& node : source.nodes) add_node(node);
  }

  // A result that could not be made is graph::kAbsent.
  std::vector<ValueId> add_branch(const proto::Graph& branch) {
    scope_.enter(branch);
    add_nodes(branch);
    std::vector<ValueId> results(branch.outputs.size(), graph::kAbsent);
    for (size_t i = 0; i < results.size(); ++i) {
      const std::string& name = branch.outputs[i];
      refusals_.attempt("output", name, [&] { results[i] = scope_.find(name); });
    }
    scope_.leave();
    return results;
  }

  void add_node(const proto::Node& source) {
    require(!source.op_type.empty() && !source.outputs.empty(),
            "node '{}' lacks an operator or an output", source.name);
    const auto declared = model_.opsets.find(source.domain);
    require(declared != model_.opsets.end(), "node '{}' is of the domain '{}', which has no opset",
            source.name, source.domain.empty() ? "ai.onnx" : source.domain);
    const int64_t opset = declared->second;
    const std::string kind = fmt::format("{}{}{} (opset {})", source.domain,
                                         source.domain.empty() ? "" : ".", source.op_type, opset);

    const Lowering lowering = find_lowering(source.domain, source.op_type);
    if (lowering == nullptr || (source.domain == kMicrosoftDomain && opset != 1)) {
      const bool unplannable = std::ranges::count(kShapedByValues, source.op_type) > 0;
      refusals_.add(
          unplannable
              ? kind + ": its shape depends on the values of a tensor; cut the model before it"
              : kind,
          source.name);
    } else if (!source.domain.empty() || is_supported(opset)) {
      Node node(source, opset, scope_,
                [&](const proto::Graph& branch) { return add_branch(branch); });
      refusals_.attempt(kind, source.name, [&] {
        lowering(node);
        node.refuse_leftovers();
      });
      for (const std::string& what : node.refusals()) {
        refusals_.add(fmt::format("{}: {}", kind, what), source.name);
      }
    }
    for (const std::string& output : source.outputs) scope_.give_up_on(output);
  }

  const proto::Model& model_;
  Labels input_labels_;
  Scope scope_;
  frontends::Refusals refusals_;
};

}  // namespace

graph::Graph read(const Bytes& bytes, const std::optional<std::filesystem::path>& directory,
                  const graph::Evaluator& evaluate) {
  const proto::Model model = proto::parse(bytes);
  Importer importer(model, directory, evaluate, {});
  graph::Graph graph = importer.run();
  // An integer input's quantisation is known only once its readers have been seen.
  if (const Labels& labels = importer.suggested_labels(); !labels.empty()) {
    graph = Importer(model, directory, evaluate, labels).run();
  }
  return graph::make_integer(graph, evaluate);
}

std::map<std::string, std::vector<std::string>> operator_names() {
  std::map<std::string, std::vector<std::string>> names;
  for (const auto& [domain, lowerings] : all_lowerings()) {
    for (const auto& [name, lowering] : lowerings) names[std::string(domain)].emplace_back(name);
  }
  return names;
}

}  // namespace inlay::onnx
