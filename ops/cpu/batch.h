// The axes of a result that lie outside those an Image has, such as a matrix product's leading
// ones. A kernel goes through them an entry at a time. In a box, entries follow each other down
// the rows.

#pragma once

#include <cstdint>

#include "ops/cpu/image.h"

namespace inlay::ops::cpu {

class Batch {
 public:
  // Of no axes, and so one entry.
  Batch() = default;

  // `axes` go from the outermost in.
  Batch(Sizes sizes, Order axes);

  // Those of `axes` that Axes::innermost leaves out.
  static Batch beyond_image(const Sizes& sizes, const Order& axes);

  int64_t count() const { return count_; }

  // The box of all entries, from that of one.
  Box whole(Box entry) const;

  // In bytes, for a tensor that broadcasts along these axes as it would to the result.
  int64_t offset(const View& view, int64_t entry) const;

  Image image(const View& view, const Axes& axes, int64_t entry) const;

 private:
  Sizes sizes_;
  Order axes_;
  int64_t count_ = 1;
};

}  // namespace inlay::ops::cpu
