// The algebra of Winograd's convolution, along one axis.
//
// Sliding a filter of r taps over m + r - 1 inputs is the transpose of multiplying two polynomials,
// and that takes one multiplication at each of m + r - 1 points. So the filter is evaluated at the
// points, the inputs are weighed by the coefficients of each point's Lagrange polynomial, the two
// are multiplied, and output i is the sum of the products times the points to the power i.
//
// The points are, in this order, 0, pairs +p and -p, and infinity. A pair shares its even and odd
// powers, which halves the work. Magnitudes are spread evenly about 1, where rounding does least
// harm, and have few bits, so that the inputs' and outputs' coefficients are exact.

#pragma once

#include <array>
#include <cstddef>

namespace inlay::ops::cpu {

// 1 point leaves an axis as it is. Beyond 8, f32 is no longer accurate enough.
inline constexpr std::array<int, 3> kPointCounts = {4, 6, 8};
inline constexpr int kMaxPoints = kPointCounts.back();

// The magnitude of each pair.
constexpr std::array<double, 3> magnitudes(int points) {
  if (points == 4) return {1};
  return points == 6 ? std::array<double, 3>{0.625, 1.5} : std::array<double, 3>{0.5, 1, 2};
}

constexpr int pairs_among(int points) { return (points - 1) / 2; }

constexpr double power(double base, int exponent) {
  return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

// The coefficients, from the constant up, of the product of (t - p^2) over all pairs but `except`.
constexpr std::array<double, 4> vanishing(int points, int except = -1) {
  std::array<double, 4> product = {1};
  for (int pair = 0; pair < pairs_among(points); ++pair) {
    if (pair == except) continue;
    const double root = power(magnitudes(points)[pair], 2);
    for (size_t i = product.size(); i-- > 0;) {
      product[i] = (i > 0 ? product[i - 1] : 0) - root * product[i];
    }
  }
  return product;
}

// What a tap adds to the filter's value at a finite point; at infinity it is the last tap. The
// divisor of the point's Lagrange polynomial is taken here, rather than from every input.
constexpr double tap_weight(int points, int point, int tap) {
  if (point == 0) return tap == 0 ? 1 / vanishing(points)[0] : 0;
  const int pair = (point - 1) / 2;
  const double p = magnitudes(points)[pair];
  double divisor = 0;
  for (int i = 0; i < 4; ++i) divisor += 2 * power(p, 2 * i + 2) * vanishing(points, pair)[i];
  return power(point % 2 == 1 ? p : -p, tap) / divisor;
}

}  // namespace inlay::ops::cpu
