// The options of layers that work along one or two spatial axes.

#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace inlay {

// One number for every spatial axis, `3`, or one for each of two, `{3, 1}`.
template <class Number>
class PerAxis {
 public:
  PerAxis() = default;
  PerAxis(Number all) : numbers_{all} {}
  PerAxis(Number vertical, Number horizontal) : numbers_{vertical, horizontal} {}

  bool empty() const { return numbers_.empty(); }

  // A single number is repeated. Otherwise they are as given.
  std::vector<Number> over(size_t axes) const {
    return numbers_.size() == 1 ? std::vector<Number>(axes, numbers_[0]) : numbers_;
  }

 private:
  std::vector<Number> numbers_;
};

using Extent = PerAxis<int64_t>;

// `1`; `{1, 2}` for the two axes; `Padding::sides({top, left}, {bottom, right})`; or `same`.
struct Padding {
  // The `same` rules keep the size, but for the stride. An odd unit goes last (upper) or first.
  enum class Rule : uint8_t { given, same_upper, same_lower };

  Padding() = default;
  Padding(Rule rule) : rule(rule) {}
  Padding(int64_t all) : before(all), after(all) {}
  Padding(int64_t vertical, int64_t horizontal) : before(vertical, horizontal), after(before) {}

  static Padding sides(Extent before, Extent after) {
    Padding padding;
    padding.before = std::move(before);
    padding.after = std::move(after);
    return padding;
  }

  Extent before = 0;
  Extent after = 0;
  Rule rule = Rule::given;
};

inline constexpr Padding::Rule same = Padding::Rule::same_upper;
inline constexpr Padding::Rule same_lower = Padding::Rule::same_lower;

// Arm Compute Library's extra rows at the top, and columns at the right, of an upsampled picture.
struct InnerBorder {
  int64_t top = 0;
  int64_t right = 0;
};

}  // namespace inlay
