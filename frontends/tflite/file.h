// A verified .tflite file, and checked ways to follow the indices and offsets in it.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/fail.h"
#include "inlay/types.h"
#include "schemas/tflite_generated.h"

namespace inlay::tflite {

// Any list may be absent, which is the same as empty.

template <class T>
int64_t length_of(const flatbuffers::Vector<T>* list) {
  return list != nullptr ? list->size() : 0;
}

template <class T>
Sizes integers_of(const flatbuffers::Vector<T>* list) {
  Sizes integers(length_of(list));
  for (size_t i = 0; i < integers.size(); ++i) integers[i] = list->Get(i);
  return integers;
}

template <class Table>
const Table& entry_of(const flatbuffers::Vector<flatbuffers::Offset<Table>>* list, int64_t index,
                      std::string_view what) {
  require(index >= 0 && index < length_of(list), "there is no {} {}: the file has {}", what, index,
          length_of(list));
  return *list->Get(index);
}

// An enumerator's name, as the schema's `EnumName...` gives it, or its number if it has none.
template <class Enum>
std::string spelling(Enum value, const char* (*name_of)(Enum)) {
  const std::string name = name_of(value);
  return name.empty() ? std::to_string(static_cast<int>(value)) : name;
}

class File {
 public:
  // Throws unless the FlatBuffer is sound.
  explicit File(Bytes bytes);

  // The first subgraph. Others are the bodies of control flow, or further entry points.
  const schema::Subgraph& network() const { return entry_of(model_->subgraphs(), 0, "subgraph"); }

  const schema::Tensor& tensor(int64_t index) const {
    return entry_of(network().tensors(), index, "tensor");
  }

  const schema::OperatorCode& code_of(const schema::Operator& op) const {
    return entry_of(model_->operator_codes(), op.opcode_index(), "operator code");
  }

  Bytes data_of(const schema::Tensor& tensor) const;  // Empty unless it is a constant.
  Bytes custom_options_of(const schema::Operator& op) const;

 private:
  Bytes locate(const flatbuffers::Vector<uint8_t>* inside, uint64_t offset, uint64_t size) const;

  Bytes bytes_;
  const schema::Model* model_ = nullptr;
};

}  // namespace inlay::tflite
