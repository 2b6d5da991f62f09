// The operators that move the elements which the values of another tensor point at.

#include <cstring>

#include "base/fail.h"
#include "ops/reference/combine.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"
#include "ops/sources.h"

namespace inlay::ops::reference {
namespace {

// The position that the index at `at` means along an axis of this size.
int64_t position_of(const Strided& indices, const Index& at, size_t axis, int64_t size) {
  return resolve_index(read<int64_t>(indices.dtype, indices.at(at)), static_cast<int64_t>(axis),
                       size);
}

// `tensor` at `at` along `count` axes from `first`, without those axes.
Strided picked(Strided tensor, size_t first, size_t count, const Index& at) {
  for (size_t i = 0; i < count; ++i) tensor = tensor.picked(first, at[i]);
  return tensor;
}

// The shape that the indices broadcast to. It has no elements to read.
Strided places_of(Inputs indices) {
  Strided places(indices.front());
  for (const View& view : indices) {
    while (places.rank < view.sizes.size()) places = places.with_axis(0);
    const size_t added = places.rank - view.sizes.size();
    for (size_t axis = 0; axis < view.sizes.size(); ++axis) {
      if (view.sizes[axis] != 1) places.sizes[added + axis] = view.sizes[axis];
    }
  }
  return places;
}

// Calls `visit` with each part of `x` that the indices pick, and its part of `other`, which
// broadcasts to `x[indices]`.
template <class Visit>
void for_each_pick(const Strided& x, Inputs indices, const Strided& other, const Visit& visit) {
  const Strided places = places_of(indices);
  Strided whole = places;
  for (size_t axis = indices.size(); axis < x.rank; ++axis)
    whole.sizes[whole.rank++] = x.sizes[axis];
  whole = other.broadcast_to(whole);
  for_each_index(places, [&](const Index& at) {
    Index source{};
    for (size_t axis = 0; axis < indices.size(); ++axis) {
      source[axis] =
          position_of(Strided(indices[axis]).broadcast_to(places), at, axis, x.sizes[axis]);
    }
    visit(picked(x, 0, indices.size(), source), picked(whole, 0, places.rank, at));
  });
}

template <class Visit>
Function scatter_with(Visit visit) {
  return [visit](Inputs inputs, const View& output) {
    copy(inputs[0], output);
    for_each_pick(Strided(output), inputs.subspan(2), Strided(inputs[1]), visit);
  };
}

graph::Binary::Kind combination_of(graph::Scatter::Kind kind) {
  using enum graph::Binary::Kind;
  if (kind == graph::Scatter::Kind::add) return add;
  if (kind == graph::Scatter::Kind::multiply) return multiply;
  return kind == graph::Scatter::Kind::minimum ? minimum : maximum;
}

}  // namespace

Function kernel_for(const graph::Gather& gather, const Site& site) {
  return [axis = site.input_axis(gather.axis)](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided indices(inputs[1]);
    const Strided y(output);
    for_each_index(indices, [&](const Index& at) {
      copy(x.picked(axis, position_of(indices, at, axis, x.sizes[axis])),
           picked(y, axis, indices.rank, at));
    });
  };
}

Function kernel_for(const graph::Lookup& /*lookup*/, const Site& /*site*/) {
  return [](Inputs inputs, const View& output) {
    for_each_pick(Strided(inputs[0]), inputs.subspan(1), Strided(output),
                  [](const Strided& part, const Strided& result) { copy(part, result); });
  };
}

Function kernel_for(const graph::Scatter& scatter, const Site& site) {
  if (scatter.kind == graph::Scatter::Kind::replace) {
    return scatter_with([](const Strided& part, const Strided& update) { copy(update, part); });
  }
  const DType dtype = site.type(0).dtype;
  return with_wide_type(dtype, [&]<class Wide>(Wide) {
    const auto apply = [dtype, kind = combination_of(scatter.kind)](std::byte* y,
                                                                    const std::byte* x) {
      write_wide(dtype, y, combined(kind, read<Wide>(dtype, y), read<Wide>(dtype, x)));
    };
    return scatter_with([apply](const Strided& part, const Strided& update) {
      for_each_element(apply, part, update);
    });
  });
}

Function kernel_for(const graph::Select& /*select*/, const Site& /*site*/) {
  return [](Inputs inputs, const View& output) {
    const Strided y(output);
    const auto operand = [&](size_t i) { return Strided(inputs[i]).broadcast_to(y); };
    const auto visit = [&](std::byte* to, const std::byte* condition, const std::byte* a,
                           const std::byte* b) {
      std::memcpy(to, *condition != std::byte{0} ? a : b, y.element_bytes);
    };
    for_each_element(visit, y, operand(0), operand(1), operand(2));
  };
}

// Its shape is known only if both of its choices have it.
Function kernel_for(const graph::Choose& /*choose*/, const Site& /*site*/) {
  return [](Inputs inputs, const View& output) {
    copy(inputs[*inputs[0].data != std::byte{0} ? 1 : 2], output);
  };
}

}  // namespace inlay::ops::reference
