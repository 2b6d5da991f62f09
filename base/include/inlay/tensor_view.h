// Views of the caller's memory, which is how tensors go in and out of a session.

#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <type_traits>

#include "inlay/opencl_handles.h"
#include "inlay/types.h"

namespace inlay {

// Dense, row-major elements in the layout that the model declares. Owns nothing.
template <class Void>
struct BasicTensorView {
  // Any contiguous range of numbers: std::vector<float>, std::span<const int64_t> and so on.
  // Its type and length are checked against the plan.
  template <std::ranges::contiguous_range Range>
    requires std::is_convertible_v<decltype(std::ranges::data(std::declval<Range&>())), Void*>
  BasicTensorView(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload)
      : data(std::ranges::data(range)),
        dtype(dtype_of<std::ranges::range_value_t<Range>>.value()),
        count(static_cast<int64_t>(std::ranges::size(range))) {}

  // Memory with a stated shape, which is checked too. `sizes` must outlive the view.
  BasicTensorView(Void* data, DType dtype, const Sizes& sizes)
      : data(data), dtype(dtype), count(element_count(sizes)), sizes(&sizes) {}

  // The start of an OpenCL buffer, for a plan that has its inputs or outputs on the device.
  static BasicTensorView on_device(OpenClBuffer buffer, DType dtype, const Sizes& sizes) {
    BasicTensorView view(nullptr, dtype, sizes);
    view.buffer = buffer;
    return view;
  }

  Void* data;
  DType dtype;
  int64_t count;
  const Sizes* sizes = nullptr;
  OpenClBuffer buffer = nullptr;
};

using InputView = BasicTensorView<const void>;
using OutputView = BasicTensorView<void>;

}  // namespace inlay
