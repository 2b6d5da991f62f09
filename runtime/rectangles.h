// A window of a picture, as the rectangles of bytes in which it goes to or from a device.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <utility>

#include "ops/opencl/driver/queue.h"
#include "runtime/program.h"

namespace inlay::runtime {

// Calls `copy(rectangle)` for each. The offsets count from the host's tensor, which is whole, and
// from the device's buffer, where the tensor may be a rolling one.
void for_each_rectangle(const ops::View& host, const Program::Argument& device,
                        const Window& window, const auto& copy) {
  struct Axis {
    int64_t first;
    int64_t count;
    int64_t host_stride;
    int64_t device_stride;
  };
  const int64_t bytes = size_of(host.dtype);
  const auto along = [&](size_t axis, ops::Range range) {
    return Axis{range.begin, range.size(), host.strides[axis] * bytes,
                device.view.strides[axis] * bytes};
  };
  const size_t rank = host.sizes.size();
  const int64_t ring = device.view.ring_rows;

  for (int64_t top = window.rows.begin; top < window.rows.end;) {
    const int64_t bottom =
        ring > 0 ? std::min(round_up(top + 1, ring), window.rows.end) : window.rows.end;
    std::array axes = {along(0, {window.image, window.image + 1}), along(1, {0, host.sizes[1]}),
                       rank == 4 ? along(2, {top, bottom}) : Axis{0, 1},
                       along(rank - 1, window.columns)};
    ops::opencl::Rectangle first = {
        .device_offset = device.address.offset + device.offset_in(window.strip, 0), .width = bytes};
    if (ring > 0) first.device_offset -= top / ring * ring * axes[2].device_stride;
    top = bottom;

    // Axes that are dense on both sides make up the width, and the longest of the rest the height.
    std::ranges::sort(axes, {}, &Axis::host_stride);
    for (Axis& axis : axes) {
      first.host_offset += axis.first * axis.host_stride;
      first.device_offset += axis.first * axis.device_stride;
      if (axis.host_stride == first.width && axis.device_stride == first.width) {
        first.width *= std::exchange(axis.count, 1);
      }
    }
    std::ranges::sort(axes, std::greater(), &Axis::count);
    first.height = axes[0].count;
    first.host_pitch = first.height > 1 ? axes[0].host_stride : first.width;
    first.device_pitch = first.height > 1 ? axes[0].device_stride : first.width;
    for (int64_t i = 0; i < axes[1].count * axes[2].count; ++i) {
      ops::opencl::Rectangle next = first;
      const auto [outer, inner] = std::div(i, axes[1].count);
      next.host_offset += inner * axes[1].host_stride + outer * axes[2].host_stride;
      next.device_offset += inner * axes[1].device_stride + outer * axes[2].device_stride;
      copy(next);
    }
  }
}

}  // namespace inlay::runtime
