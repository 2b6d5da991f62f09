// Running a small net on given numbers.

#pragma once

#include <doctest/doctest.h>
#include <inlay/inlay.h>

#include <cmath>
#include <string>
#include <vector>

#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace inlay::testing {

using Floats = std::vector<float>;

// Of a model with one input and one output.
template <class Out = float, class In = float>
std::vector<Out> run(const Model& model, const std::vector<In>& input,
                     const PlanOptions& options = {.threads = 1}) {
  const Plan plan = model.plan(options);
  std::vector<Out> output(element_count(to_sizes(plan.outputs()[0].type.shape)));
  Session(plan).run({input}, {output});
  return output;
}

// A model that applies `block` to an input of this element type or encoding.
template <class Type, class Block>
Model model_of(Net net, const Type& type, const Shape& shape, const Block& block) {
  net.output("y", net.input("x", type, shape) << block);
  return net.build();
}

template <class Block>
Floats result_of(const Block& block, const Shape& shape, const Floats& x,
                 const Weights& weights = {}) {
  return run(model_of(Net("net", weights), DType::f32, shape, block), x);
}

// Numbers in [-1, 1] with no pattern to speak of.
inline Floats wave(int64_t count) {
  Floats numbers(count);
  for (int64_t i = 0; i < count; ++i) numbers[i] = static_cast<float>(std::sin(i * i % 101));
  return numbers;
}

inline void check_near(const Floats& actual, const Floats& expected, float tolerance = 1e-5F) {
  REQUIRE(actual.size() == expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    INFO("element ", i, " is ", actual[i], ", and should be ", expected[i]);
    REQUIRE(std::abs(actual[i] - expected[i]) <= tolerance);
  }
}

inline void write_safetensors(const std::filesystem::path& path, const std::string& header,
                              const std::string& data) {
  const uint64_t length = header.size();
  write_file(path, std::string(reinterpret_cast<const char*>(&length), 8) + header + data);
}

template <class T>
std::string bytes_of(const std::vector<T>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)};
}

}  // namespace inlay::testing
