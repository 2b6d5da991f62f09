// Writes small TFLite files, by way of the schema's JSON form.

#pragma once

#include <doctest/doctest.h>
#include <flatbuffers/idl.h>
#include <flatbuffers/util.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/tflite/tflite.h"
#include "tests/frontends/damage.h"
#include "tests/frontends/evaluation.h"

namespace inlay::testing {

using Floats = std::vector<float>;

template <class T>
std::string byte_list(const std::vector<T>& elements) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(elements.data());
  return fmt::format("{}", std::span(bytes, elements.size() * sizeof(T)));
}

// Fields of a tensor.
inline std::string quantized(std::string_view type, const Floats& scales, int zero_point,
                             int axis = 0) {
  return fmt::format(
      "type: {}, quantization: {{scale: {}, zero_point: [{}], quantized_dimension: {}}}", type,
      scales, zero_point, axis);
}

// Fields of an operator.
inline std::string options(std::string_view table, std::string_view fields) {
  return fmt::format("options_type: {}Options, options: {{{}}}", table, fields);
}

// Tensors are known by their indices, and `fields` are further fields of a table, in JSON.
class TfliteModel {
 public:
  TfliteModel() { REQUIRE(flatbuffers::LoadFile("schemas/tflite.fbs", false, &schema)); }

  int tensor(const Sizes& sizes, std::string_view fields = "") {
    tensors_.push_back(fmt::format("{{shape: {}, {}}}", sizes, fields));
    return static_cast<int>(tensors_.size()) - 1;
  }

  int input(const Sizes& sizes, std::string_view fields = "") {
    return inputs_.emplace_back(tensor(sizes, fields));
  }

  int stored(const Sizes& sizes, std::string_view buffer_fields, std::string_view fields = "") {
    buffers_.push_back(fmt::format("{{{}}}", buffer_fields));
    return tensor(sizes, fmt::format("buffer: {}, {}", buffers_.size() - 1, fields));
  }

  template <class T = float>
  int constant(const Sizes& sizes, const std::vector<T>& elements, std::string_view fields = "") {
    return stored(sizes, "data: " + byte_list(elements), fields);
  }

  int list(const std::vector<int32_t>& elements) {
    return constant({std::ssize(elements)}, elements, "type: INT32");
  }

  // These return the operator's output, whose shape the importer has no need of.
  int builtin(std::string_view name, const std::vector<int>& inputs, std::string_view fields = "",
              std::string_view output_fields = "") {
    return add(fmt::format("code: {}", name), inputs, fields, output_fields);
  }

  template <class T>
  int custom(std::string_view name, int version, const std::vector<int>& inputs,
             const std::vector<T>& data) {
    return add(fmt::format("code: CUSTOM, custom_code: {:?}, version: {}", name, version), inputs,
               "custom_options: " + byte_list(data), "");
  }

  std::string file(const std::vector<int>& outputs) const {
    const std::string json = fmt::format(
        "{{version: 3, operator_codes: [{}], buffers: [{}], "
        "subgraphs: [{{tensors: [{}], operators: [{}], inputs: {}, outputs: {}}}]}}",
        fmt::join(codes_, ","), fmt::join(buffers_, ","), fmt::join(tensors_, ","),
        fmt::join(operators_, ","), inputs_, outputs);
    flatbuffers::Parser parser;
    const bool parsed = parser.Parse(schema.c_str()) && parser.Parse(json.c_str());
    REQUIRE_MESSAGE(parsed, parser.error_);
    return {reinterpret_cast<const char*>(parser.builder_.GetBufferPointer()),
            parser.builder_.GetSize()};
  }

  graph::Graph read(int output) const { return tflite::read(bytes_of(file({output}))); }

  template <class T = float>
  std::vector<T> result(int output) const {
    const graph::Constant constant = evaluate(read(output));
    REQUIRE(constant.dtype() == dtype_of<T>);
    std::vector<T> elements(constant.count());
    for (int64_t i = 0; i < constant.count(); ++i) elements[i] = constant.at<T>(i);
    return elements;
  }

  std::string schema;  // A test may add to it what a newer writer would have.

 private:
  int add(std::string_view code_fields, const std::vector<int>& inputs, std::string_view fields,
          std::string_view output_fields) {
    const int output = tensor({}, output_fields);
    operators_.push_back(fmt::format("{{opcode_index: {}, inputs: {}, outputs: [{}], {}}}",
                                     codes_.size(), inputs, output, fields));
    codes_.push_back(fmt::format("{{{}}}", code_fields));
    return output;
  }

  std::vector<std::string> buffers_ = {"{}"};
  std::vector<std::string> codes_;
  std::vector<std::string> operators_;
  std::vector<std::string> tensors_;
  std::vector<int> inputs_;
};

}  // namespace inlay::testing
