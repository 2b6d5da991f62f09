// Reductions along the channels, of which softmax, normalisation and attention are made. A task has
// many pixels, so that the processor can overlap the slow sums across lanes that end each one.

#include <algorithm>
#include <array>
#include <limits>

#include "ops/cpu/kernels/formats.h"

HWY_BEFORE_NAMESPACE();
namespace inlay::ops::cpu::HWY_NAMESPACE {
namespace {

using Limits = std::numeric_limits<float>;

// Longer pixels are summed in runs of this many channels, which bounds the rounding error.
constexpr int64_t kRunChannels = 4 << 10;

// Combines `term(channel, lanes)` over some channels, lane by lane. Two chains hide the latency.
template <class Term, class Combine>
HWY_INLINE Vector fold_lanes(Range channels, Vector neutral, const Term& term,
                             const Combine& combine) {
  Vector even = neutral;
  Vector odd = neutral;
  int64_t c = channels.begin;
  for (; c + 2 * kLanes <= channels.end; c += 2 * kLanes) {
    even = combine(even, term(c, Whole()));
    odd = combine(odd, term(c + kLanes, Whole()));
  }
  if (c + kLanes <= channels.end) {
    even = combine(even, term(c, Whole()));
    c += kLanes;
  }
  if (const int64_t rest = channels.end - c; rest > 0) {
    odd = combine(odd, hn::IfThenElse(hn::FirstN(Floats(), rest), term(c, rest), neutral));
  }
  return combine(even, odd);
}

template <class Term>
HWY_INLINE float total_of(int64_t channels, const Term& term) {
  const auto add = [](Vector a, Vector b) HWY_ATTR { return hn::Add(a, b); };
  double total = 0;
  for (int64_t first = 0; first < channels; first += kRunChannels) {
    const Range run = {first, std::min(first + kRunChannels, channels)};
    total += hn::ReduceSum(Floats(), fold_lanes(run, splat(0), term, add));
  }
  return static_cast<float>(total);
}

template <class Term>
HWY_INLINE float largest_of(int64_t channels, const Term& term) {
  const Vector best = fold_lanes({0, channels}, splat(-Limits::infinity()), term,
                                 [](Vector a, Vector b) HWY_ATTR { return maximum(a, b); });
  return hn::AllFalse(Floats(), hn::IsNaN(best)) ? hn::ReduceMax(Floats(), best)
                                                 : Limits::quiet_NaN();
}

template <class Format>
HWY_INLINE float fold_pixel(const FoldTask& task, const Format& format, int64_t p) {
  const auto read = [&, pixel = task.inputs[p]](int64_t channel, auto lanes)
                        HWY_ATTR { return format.read(pixel, channel, lanes); };
  using enum FoldTask::Kind;
  if (task.kind == sum) return total_of(task.channels, read);
  if (task.kind == maximum) return largest_of(task.channels, read);
  if (task.kind == minimum) {
    return -largest_of(task.channels,
                       [&](int64_t c, auto lanes) HWY_ATTR { return hn::Neg(read(c, lanes)); });
  }

  const Vector centre = splat(task.centres[p]);
  if (task.kind == squares) {
    return total_of(task.channels, [&](int64_t c, auto lanes) HWY_ATTR {
      const Vector distance = hn::Sub(read(c, lanes), centre);
      return hn::Mul(distance, distance);
    });
  }
  return total_of(task.channels, [&, terms = task.terms[p]](int64_t c, auto lanes) HWY_ATTR {
    const Vector term = bounded_exp(hn::Sub(read(c, lanes), centre));
    WordFormat::write(term, terms, c, lanes);
    return term;
  });
}

}  // namespace

HWY_FLATTEN void fold(const FoldTask& task) {
  const FoldTask own = task;  // Stores might alias the original.
  with_format(own.input, [&](const auto& format) HWY_ATTR {
    for (int64_t p = 0; p < own.pixels; ++p) own.results[p] = fold_pixel(own, format, p);
  });
}

}  // namespace inlay::ops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
