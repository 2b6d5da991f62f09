// Between a Graph and the size-prefixed FlatBuffer of schemas/model.fbs. The .inlay file and the
// JSON form are two wrappings of that buffer.

#pragma once

#include <flatbuffers/flatbuffers.h>

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "base/bytes.h"
#include "graph/graph.h"

namespace inlay::native {

inline constexpr uint32_t kFormatVersion = 1;

// A cache line, and the widest vector register.
inline constexpr int64_t kWeightAlignment = 64;

// Where constants go that are too large to be lists of numbers.
enum class Weights : uint8_t { after_buffer, as_hex };

struct EncodedModel {
  flatbuffers::DetachedBuffer buffer;
  std::vector<Bytes> weights;  // To be stored in this order, each padded to kWeightAlignment.
};

EncodedModel encode(const graph::Graph& graph, Weights placement);

// Verifies `buffer`, which must be 8-byte aligned, and then the graph in it. The graph keeps slices
// of `weights`, and no reference to `buffer`.
graph::Graph decode(std::span<const uint8_t> buffer, const Bytes& weights);

// A copy of a list that may be absent, or misaligned: the verifier lets a list of longs be that.
template <class T>
std::vector<T> to_vector(const flatbuffers::Vector<T>* list) {
  std::vector<T> copy(flatbuffers::VectorLength(list));
  if (!copy.empty()) std::memcpy(copy.data(), list->Data(), copy.size() * sizeof(T));
  return copy;
}

}  // namespace inlay::native
