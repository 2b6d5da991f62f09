// Between a graph::Op and its table in the schema. The two are matched by name: the operator by
// `kName`, and each attribute by its entry in `fields`. No operator is mentioned here.

#pragma once

#include "graph/operators.h"
#include "schemas/model_generated.h"

namespace inlay::native {

struct EncodedOp {
  schema::Op type;
  flatbuffers::Offset<void> table;
};

// Attributes at their defaults are left out, so that a release which lacks one can read the file.
EncodedOp encode_op(const graph::Op& op, flatbuffers::FlatBufferBuilder& builder);

// The node must have passed refuse_unknown().
graph::Op decode_op(const schema::Node& node);

}  // namespace inlay::native
