#include "frontends/tflite/tflite.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "frontends/common/refusals.h"
#include "frontends/tflite/file.h"
#include "frontends/tflite/lowerings.h"
#include "frontends/tflite/node.h"
#include "frontends/tflite/scope.h"
#include "frontends/tflite/tensors.h"

namespace inlay::tflite {
namespace {

Lowerings all_lowerings() {
  Lowerings all;
  for (const auto family :
       {arithmetic_lowerings, elementwise_lowerings, landmark_lowerings, reshaping_lowerings,
        resizing_lowerings, selection_lowerings, window_lowerings}) {
    all.merge(family());
  }
  return all;
}

// Goes on past whatever is unsupported, so that all of it is found.
class Importer {
 public:
  explicit Importer(const File& file) : file_(file), scope_(file) {}

  graph::Graph run() && {
    const schema::Subgraph& network = file_.network();
    for_each_named(network.inputs(), "input", [&](int64_t tensor, const std::string& name) {
      scope_.define(tensor, scope_.graph().add_input(name, type_of(file_.tensor(tensor))));
    });
    for (int64_t i = 0; i < length_of(network.operators()); ++i) {
      add_operator(*network.operators()->Get(i), i);
    }
    for_each_named(network.outputs(), "output", [&](int64_t tensor, const std::string& name) {
      scope_.graph().add_output(name, scope_.find(tensor));
    });
    refusals_.throw_if_any();
    require(length_of(network.outputs()) > 0, "the model has no outputs");
    return std::move(scope_.graph());
  }

 private:
  // The format lets inputs, or outputs, share a name. A repeat gains its position in the list.
  void for_each_named(const flatbuffers::Vector<int32_t>* tensors, std::string_view kind,
                      const auto& add) {
    std::set<std::string> names;
    for (const int64_t tensor : integers_of(tensors)) {
      std::string name = scope_.name_of(tensor);
      while (!names.insert(name).second) name += fmt::format("_{}", names.size());
      refusals_.attempt(kind, name, [&] { add(tensor, name); });
      scope_.give_up_on(tensor);
    }
  }

  void add_operator(const schema::Operator& source, int64_t position) {
    const schema::OperatorCode& code = file_.code_of(source);
    const auto builtin = std::max(code.code(), static_cast<schema::Builtin>(code.narrow_code()));
    const bool custom = builtin == schema::Builtin::CUSTOM;
    const std::string type = custom ? flatbuffers::GetString(code.custom_code())
                                    : spelling(builtin, schema::EnumNameBuiltin);
    const std::string kind = custom ? "custom " + type : type;
    const std::string name = fmt::format("{}_{}", type, position);

    if (const auto lowering = lowerings_.find(kind); lowering == lowerings_.end()) {
      refusals_.add(kind, name);
    } else {
      Node node(source, name, scope_);
      refusals_.attempt(kind, name, [&] {
        lowering->second(node);
        node.refuse_leftovers();
      });
      for (const std::string& what : node.refusals()) {
        refusals_.add(fmt::format("{}: {}", kind, what), name);
      }
    }
    for (const int64_t output : integers_of(source.outputs())) scope_.give_up_on(output);
  }

  const File& file_;
  const Lowerings lowerings_ = all_lowerings();
  Scope scope_;
  frontends::Refusals refusals_;
};

}  // namespace

graph::Graph read(const Bytes& bytes) {
  const File file(bytes);
  return Importer(file).run();
}

}  // namespace inlay::tflite
