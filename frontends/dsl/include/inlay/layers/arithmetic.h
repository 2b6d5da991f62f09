// Activations, arithmetic between tensors, and reductions. inlay/layers.h has the common options.

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "inlay/net.h"

// NOLINTBEGIN(readability-redundant-member-init): see inlay/layers.h.
namespace inlay {

enum class Function : uint8_t { relu, relu6, hard_swish, sigmoid, silu, tanh, sqrt, floor };

// A function of each element that has no parameters.
template <Function function>
struct Activation {
  std::string name{};
  std::optional<Encoding> encoding{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

using Relu = Activation<Function::relu>;
using Relu6 = Activation<Function::relu6>;
using HardSwish = Activation<Function::hard_swish>;
using Sigmoid = Activation<Function::sigmoid>;
using Silu = Activation<Function::silu>;
using Tanh = Activation<Function::tanh>;
using Sqrt = Activation<Function::sqrt>;
using Floor = Activation<Function::floor>;

struct LeakyRelu {
  std::string name{};
  float slope = 0.01F;
  std::optional<Encoding> encoding{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// A LeakyRelu whose slope is "weight": one number, or one for each channel.
struct PRelu {
  std::string name{};
  std::optional<Encoding> encoding{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// clamp(slope * x + offset, 0, 1)
struct HardSigmoid {
  std::string name{};
  float slope = 1.0F / 6;
  float offset = 0.5F;
  std::optional<Encoding> encoding{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

struct Clamp {
  std::string name{};
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
  std::optional<Encoding> encoding{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

struct Softmax {
  std::string name{};
  std::optional<int64_t> axis{};  // By default, the channels.
  std::optional<Encoding> encoding{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

// Reads "running_mean" and "running_var", and "weight" and "bias" if it is affine.
struct BatchNorm {
  std::string name{};
  float epsilon = 1e-5F;
  bool affine = true;

  Tensor operator()(const Tensor& x) const;
};

enum class Operation : uint8_t { add, subtract, multiply, divide };

// What `+ - * /` stand for, with room for options: `Add{.encoding = wide}(a, b)`. Shapes broadcast
// as in NumPy. A number takes the type of the other side.
template <Operation operation>
struct Arithmetic {
  std::string name{};
  std::optional<Encoding> encoding{};
  std::string method{};

  Tensor operator()(const Tensor& a, const Tensor& b) const;
  Tensor operator()(const Tensor& a, double b) const;
  Tensor operator()(double a, const Tensor& b) const;
};

using Add = Arithmetic<Operation::add>;
using Subtract = Arithmetic<Operation::subtract>;
using Multiply = Arithmetic<Operation::multiply>;
using Divide = Arithmetic<Operation::divide>;

// These bind more tightly than `<<`: `a + b << Relu{}` rectifies the sum.
inline Tensor operator+(const Tensor& a, const Tensor& b) { return Add{}(a, b); }
inline Tensor operator+(const Tensor& a, double b) { return Add{}(a, b); }
inline Tensor operator+(double a, const Tensor& b) { return Add{}(a, b); }
inline Tensor operator-(const Tensor& a, const Tensor& b) { return Subtract{}(a, b); }
inline Tensor operator-(const Tensor& a, double b) { return Subtract{}(a, b); }
inline Tensor operator-(double a, const Tensor& b) { return Subtract{}(a, b); }
inline Tensor operator*(const Tensor& a, const Tensor& b) { return Multiply{}(a, b); }
inline Tensor operator*(const Tensor& a, double b) { return Multiply{}(a, b); }
inline Tensor operator*(double a, const Tensor& b) { return Multiply{}(a, b); }
inline Tensor operator/(const Tensor& a, const Tensor& b) { return Divide{}(a, b); }
inline Tensor operator/(const Tensor& a, double b) { return Divide{}(a, b); }
inline Tensor operator/(double a, const Tensor& b) { return Divide{}(a, b); }

enum class Statistic : uint8_t { mean, sum, max };

template <Statistic statistic>
struct Reduce {
  std::string name{};
  Sizes axes{};            // By default, the spatial ones.
  bool keep_axes = false;  // Whether they stay, with size 1.
  std::optional<Encoding> encoding{};
  std::string method{};

  Tensor operator()(const Tensor& x) const;
};

using ReduceMean = Reduce<Statistic::mean>;
using ReduceSum = Reduce<Statistic::sum>;
using ReduceMax = Reduce<Statistic::max>;
using GlobalAveragePool = ReduceMean;
using GlobalMaxPool = ReduceMax;

}  // namespace inlay
// NOLINTEND(readability-redundant-member-init)
