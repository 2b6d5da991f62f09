// ONNX's element types and tensors as Inlay's, wherever the elements are kept.

#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "base/bytes.h"
#include "frontends/onnx/proto.h"
#include "graph/constant.h"

namespace inlay::onnx {

// Throws if Inlay has no such type.
DType to_dtype(int64_t element_type);

// Maps each side file once, and only from within `directory`.
class TensorLoader {
 public:
  explicit TensorLoader(std::optional<std::filesystem::path> directory)
      : directory_(std::move(directory)) {}

  graph::Constant load(const proto::Tensor& tensor);

 private:
  Bytes from_side_file(const std::map<std::string, std::string>& entries, uint64_t size);
  Bytes map_side_file(const std::string& location) const;

  std::optional<std::filesystem::path> directory_;
  std::map<std::string, Bytes> side_files_;
};

}  // namespace inlay::onnx
