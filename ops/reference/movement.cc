// The operators that move elements without looking at them.

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "graph/geometry.h"
#include "ops/reference/images.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"
#include "ops/sources.h"

namespace inlay::ops::reference {
namespace {

using graph::Pad;
using graph::Range;

// The element that stands for 0 in the first operand's type.
std::array<std::byte, sizeof(int64_t)> real_zero(const Site& site) {
  std::array<std::byte, sizeof(int64_t)> element{};
  write(site.type(0).dtype, element.data(), site.zero_point(0));
  return element;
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

Function kernel_for(const Pad& /*pad*/, const Site& site) {
  return [sources = sources_of(site.graph, site.node), has_value = site.has(2),
          zero = real_zero(site)](Inputs inputs, const View& output) {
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

Function kernel_for(const graph::Expand& /*expand*/, const Site& /*site*/) {
  return [](Inputs inputs, const View& output) {
    const Strided y(output);
    copy(Strided(inputs[0]).broadcast_to(y), y);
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
