// What each kind of Binary makes of two numbers. Reductions and Scatter fold with it too.

#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "base/fail.h"
#include "graph/operators.h"

namespace inlay::ops::reference {

// From a remainder with the sign of the dividend, one with the sign of the divisor.
template <class T>
T with_sign_of(T divisor, T remainder) {
  return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

template <std::floating_point T>
T combined(graph::Binary::Kind kind, T a, T b) {
  switch (kind) {
    using enum graph::Binary::Kind;
    case add:
      return a + b;
    case subtract:
      return a - b;
    case multiply:
      return a * b;
    case divide:
      return a / b;
    case prelu:
      return a < 0 ? a * b : a;
    case power:
      return std::pow(a, b);
    case minimum:
      return a < b || std::isnan(a) ? a : b;
    case maximum:
      return a > b || std::isnan(a) ? a : b;
    case remainder:
      return std::fmod(a, b);
    case modulo:
      return with_sign_of(b, std::fmod(a, b));
  }
  __builtin_unreachable();
}

// Integers are sizes and indices, where a result that wrapped around would only do harm later.
template <std::integral T>
T combined(graph::Binary::Kind kind, T a, T b) {
  using enum graph::Binary::Kind;
  T result = 0;
  bool overflow = false;
  if (kind == minimum || kind == maximum) {
    result = kind == minimum ? std::min(a, b) : std::max(a, b);
  } else if (kind == add) {
    overflow = __builtin_add_overflow(a, b, &result);
  } else if (kind == subtract) {
    overflow = __builtin_sub_overflow(a, b, &result);
  } else if (kind == multiply || (kind == divide && b == -1)) {  // The one divisor that overflows.
    overflow = __builtin_mul_overflow(a, b, &result);
  } else if (b != -1) {
    require(b != 0, "cannot divide {} by 0", a);
    result = kind == divide ? a / b : kind == modulo ? with_sign_of<T>(b, a % b) : a % b;
  }
  require(!overflow, "the result for {} and {} does not fit in {} bits", a, b, 8 * sizeof(T));
  return result;
}

}  // namespace inlay::ops::reference
