// The options of a custom operator that keeps them in a FlexBuffer map.

#pragma once

#include <flatbuffers/flexbuffers.h>

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "frontends/tflite/node.h"
#include "inlay/types.h"

namespace inlay::tflite {

class FlexOptions {
 public:
  // Verifies the node's options, and has it refuse any that is not among `known`.
  FlexOptions(Node& node, std::initializer_list<std::string_view> known);
  FlexOptions(const FlexOptions&) = delete;
  FlexOptions& operator=(const FlexOptions&) = delete;

  // These throw if the option is missing or of another type.
  int64_t integer(const char* name) const;
  float real(const char* name) const;
  Sizes integers(const char* name) const;

 private:
  // An aligned copy, and then a zero: the verifier does not check that each name ends.
  std::vector<uint8_t> buffer_;
  flexbuffers::Map map_ = flexbuffers::Map::EmptyMap();
};

}  // namespace inlay::tflite
