// TFLite's sparse tensors.
//
// Some axes may be split in two: the index of a block, and the index within it. The values are the
// leaves of a tree with a level for each of the resulting axes, in any order. On a dense level, a
// branch has every index as a child. On a compressed level, branch p has those that are listed in
// `indices` from `segments[p]` up to `segments[p + 1]`.

#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "frontends/tflite/file.h"
#include "inlay/types.h"

namespace inlay::tflite {

// Every element in row-major order, with zeros for those that `values` leaves out.
Bytes densify(const schema::Sparsity& sparsity, const Sizes& sizes, int64_t element_bytes,
              const Bytes& values);

}  // namespace inlay::tflite
