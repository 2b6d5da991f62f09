// One TFLite operator as a lowering function sees it: options and inputs to read, and a graph to
// add to.
//
// An option beyond those of our schema is refused, and so is an input or an output that the
// function passes over, or a result whose type is not the one that the file declares.
//
// Asking for an input that comes from a refused operator abandons the lowering. So read options
// first: what is wrong with them is then listed as well.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/common/expansion.h"
#include "frontends/tflite/file.h"
#include "frontends/tflite/scope.h"
#include "graph/graph.h"

namespace inlay::tflite {

using graph::ValueId;

class Node : public frontends::Expansion {
 public:
  Node(const schema::Operator& source, const std::string& name, Scope& scope);

  // Options.

  int version() const { return scope_.file().code_of(source_).version(); }

  // An operator without a table has the defaults.
  template <class Options>
  const Options& options() {
    return *static_cast<const Options*>(options_table(schema::OptionsTraits<Options>::enum_value,
                                                      Options::MiniReflectTypeTable()->num_elems));
  }

  Bytes custom_options() const { return scope_.file().custom_options_of(source_); }

  // Has `compute` and `select` apply it. Any but RELU and its bounded forms is refused.
  void fuse(schema::Activation activation);

  // Inputs.

  size_t input_count() const { return inputs_.size(); }
  bool has_input(size_t position) const;
  ValueId input(size_t position);
  ValueId optional_input(size_t position);  // Or graph::kAbsent.
  ValueId image(size_t position);           // An input with four axes.

  bool is_constant(ValueId value) const { return scope_.graph().constant(value) != nullptr; }

  // The elements of an input that must be known now. `role` names it if it is not.
  Sizes integers(size_t position, std::string_view role);
  int64_t integer(size_t position, std::string_view role);

  // Refuses a size that may vary.
  int64_t known_size(ValueId value, int64_t axis) const;

  // Results.

  size_t output_count() const { return outputs_.size(); }
  TensorType output_type() const;  // Of the next output, as the file declares it.

  // The graph node that takes this operator's name, and then the fused activation. A quantised
  // result of `compute` is stored as the next output is; one of `select` keeps its operand's scale.
  ValueId compute(graph::Op op, std::vector<ValueId> inputs);
  ValueId select(graph::Op op, std::vector<ValueId> inputs);

  // `x`, stored as the next output is.
  ValueId requantized(ValueId x);

  // Gives the next output.
  void produce(ValueId result);

  void refuse_leftovers();

 private:
  const void* options_table(schema::Options type, size_t known_fields);
  int64_t next_output() const;
  ValueId add_result(graph::Op op, std::vector<ValueId> inputs, std::optional<Encoding> encoding);

  const schema::Operator& source_;
  std::string name_;
  Scope& scope_;
  Sizes inputs_;
  Sizes outputs_;
  std::vector<bool> input_taken_;
  size_t produced_ = 0;
  std::optional<graph::Op> activation_;
};

}  // namespace inlay::tflite
