// The operators that move elements without looking at them.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "base/fail.h"
#include "graph/geometry.h"
#include "ops/reference/images.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using graph::Pad;
using graph::Range;

constexpr int64_t kFilled = -1;  // A position that takes a Pad's value, not an input element.

// Which of `size` elements a Pad shows at `position`, which may lie outside them.
int64_t pad_source(int64_t position, int64_t size, Pad::Mode mode) {
  if (position >= 0 && position < size) return position;
  if (mode == Pad::Mode::constant) return kFilled;
  if (mode == Pad::Mode::edge || size == 1) return position < 0 ? 0 : size - 1;
  const int64_t period = 2 * (size - 1);
  const int64_t phase = std::abs(position) % period;
  return std::min(phase, period - phase);
}

// The source of each output position along one axis.
Sizes pad_sources(int64_t size, int64_t before, int64_t after, Pad::Mode mode) {
  const int64_t first_kept = std::max<int64_t>(-before, 0);
  const int64_t kept = size - first_kept + std::min<int64_t>(after, 0);
  Sizes sources(before + size + after);
  for (int64_t i = 0; i < std::ssize(sources); ++i) {
    const int64_t source = pad_source(i - before - first_kept, kept, mode);
    sources[i] = source == kFilled ? kFilled : first_kept + source;
  }
  return sources;
}

// The element that stands for 0 in the first operand's type.
std::array<std::byte, sizeof(int64_t)> real_zero(const Site& site) {
  std::array<std::byte, sizeof(int64_t)> element{};
  write(site.type(0).dtype, element.data(), site.zero_point(0));
  return element;
}

// `tensor` at one position of `axis`, without that axis.
Strided pick(const Strided& tensor, size_t axis, int64_t position) {
  return tensor.narrowed(axis, {.start = position, .count = 1}).without_axis(axis);
}

}  // namespace

Function kernel_for(const graph::Concat& concat, const Site& site) {
  return [axis = site.input_axis(concat.axis)](Inputs inputs, const View& output) {
    Range place;
    for (const View& part : inputs) {
      place = {.start = place.start + place.count, .count = part.sizes[axis]};
      copy(Strided(part), Strided(output).narrowed(axis, place));
    }
  };
}

Function kernel_for(const Pad& pad, const Site& site) {
  const Sizes sizes = site.input_sizes();
  const Sizes pads = site.graph.constant(site.node.input(1))->integers();
  std::vector<Sizes> sources(sizes.size());
  for (size_t axis = 0; axis < sizes.size() && !site.empty(); ++axis) {
    sources[axis] = pad_sources(sizes[axis], pads[axis], pads[sizes.size() + axis], pad.mode);
  }
  return [sources = std::move(sources), has_value = site.has(2), zero = real_zero(site)](
             Inputs inputs, const View& output) {
    const std::byte* value = has_value ? inputs[2].data : zero.data();
    const Strided x(inputs[0]);
    const Strided y(output);
    for_each_index(y, [&](const Index& at) {
      Index source{};
      for (size_t axis = 0; axis < y.rank; ++axis) source[axis] = sources[axis][at[axis]];
      const bool filled = std::ranges::count(source, kFilled) > 0;
      std::memcpy(y.at(at), filled ? value : x.at(source), y.element_bytes);
    });
  };
}

Function kernel_for(const graph::InsertZeros& insert, const Site& site) {
  return [geometry = graph::geometry_of(site.graph, site.node), layout = insert.window.layout,
          zero_point = site.zero_point(0)](Inputs inputs, const View& output) {
    const auto places = [](const graph::Axis& axis) {
      return Range{.start = -axis.begin, .count = axis.input, .step = axis.stride};
    };
    const Strided y = as_image(output, layout);
    for_each_element([&](std::byte* to) { y.write(to, zero_point); }, y);
    copy(as_image(inputs[0], layout),
         y.narrowed(2, places(geometry.y)).narrowed(3, places(geometry.x)));
  };
}

Function kernel_for(const graph::Transpose& transpose, const Site& site) {
  Index axes{};
  std::ranges::transform(transpose.axes, axes.begin(),
                         [&](int64_t axis) { return site.input_axis(axis); });
  return [axes](Inputs inputs, const View& output) {
    copy(Strided(inputs[0]).transposed(axes), Strided(output));
  };
}

Function kernel_for(const graph::Slice& /*slice*/, const Site& site) {
  return [ranges = graph::slice_ranges(site.graph, site.node)](Inputs inputs, const View& output) {
    Strided part(inputs[0]);
    for (size_t axis = 0; axis < part.rank; ++axis) part = part.narrowed(axis, ranges[axis]);
    copy(part, Strided(output));
  };
}

Function kernel_for(const graph::Gather& gather, const Site& site) {
  return [axis = site.input_axis(gather.axis)](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided indices(inputs[1]);
    const int64_t size = x.sizes[axis];
    for_each_index(indices, [&](const Index& at) {
      const int64_t index = inputs[1].dtype == DType::i32 ? load<int32_t>(indices.at(at))
                                                          : load<int64_t>(indices.at(at));
      require(index >= -size && index < size, "an index is {}, but axis {} has {} elements", index,
              axis, size);
      Strided place(output);
      for (size_t i = 0; i < indices.rank; ++i) place = pick(place, axis, at[i]);
      copy(pick(x, axis, index < 0 ? index + size : index), place);
    });
  };
}

Function kernel_for(const graph::ShapeOf& /*shape_of*/, const Site& site) {
  return [sizes = site.input_sizes()](Inputs /*inputs*/, const View& output) {
    const Strided y(output);
    for_each_index(y, [&](const Index& at) { store(y.at(at), sizes[at[0]]); });
  };
}

void reshape(Inputs inputs, const View& output) {
  const Strided x(inputs[0]);
  Index source{};
  const auto visit = [&](std::byte* to) {
    std::memcpy(to, x.at(source), x.element_bytes);
    x.advance(source);
  };
  for_each_element(visit, Strided(output));
}

}  // namespace inlay::ops::reference
