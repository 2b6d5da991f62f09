#include "inlay/layers/movement.h"

#include <algorithm>
#include <limits>

#include "frontends/dsl/axes.h"
#include "frontends/dsl/draft.h"
#include "frontends/dsl/numbers.h"
#include "inlay/layers/conversion.h"

namespace inlay {
namespace {

using dsl::Draft;

// One side's pad for each axis of `x`.
Sizes side_pads(const Tensor& x, Sizes pads, const Extent& spatial) {
  const size_t rank = x.shape().size();
  require(pads.empty() || pads.size() == rank, "it has {} pads a side for the {} axes of {}",
          pads.size(), rank, to_string(x.shape()));
  pads.resize(rank);
  const Sizes axes = dsl::spatial_axes(x);
  const Sizes more = spatial.over(axes.size());
  require(more.size() == axes.size(), "its padding has {} entries for {} spatial axes", more.size(),
          axes.size());
  for (size_t i = 0; i < axes.size(); ++i) pads[axes[i]] += more[i];
  return pads;
}

// For each step, a bound that lies past the end where it starts, or where it heads.
Sizes open_bounds(const Sizes& steps, bool start) {
  using Limits = std::numeric_limits<int64_t>;
  Sizes bounds;
  for (const int64_t step : steps) {
    bounds.push_back((step > 0) == start ? Limits::min() : Limits::max());
  }
  return bounds;
}

}  // namespace

Tensor Concat::operator()(const std::vector<Tensor>& parts) const {
  require(!parts.empty(), "a concatenation{} needs at least one tensor",
          name.empty() ? "" : fmt::format(", '{}',", name));
  const std::optional<Encoding> shared = encoding ? encoding : graph::encoding_of(parts[0].type());
  const auto encoded = [&](const Tensor& part) {
    const std::optional<Encoding> own = graph::encoding_of(part.type());
    return own && shared && own != shared ? part << Quantize{.encoding = shared} : part;
  };

  // The node has its parts' encoding, and none of its own.
  Draft draft(Concat{.name = name}, graph::Concat{}, encoded(parts[0]));
  draft.check(!encoding || parts[0].type().quantization,
              "it has an encoding, but its input is not quantised; Quantize that first");
  for (const Tensor& part : std::span(parts).subspan(1)) draft.peer(encoded(part));
  draft.op<graph::Concat>().axis = axis.value_or(draft.leader().channel_axis());
  return draft.finish();
}

Tensor Pad::operator()(const Tensor& x) const {
  Draft draft(*this, graph::Pad{static_cast<graph::Pad::Mode>(mode)}, x);
  draft.check(padding.rule == Padding::Rule::given, "its padding must be given in numbers");
  draft.list("pads", draft.naming_errors([&] {
    Sizes pads = side_pads(x, before, padding.before);
    std::ranges::copy(side_pads(x, after, padding.after), std::back_inserter(pads));
    return pads;
  }));
  if (value != 0) draft.operand(draft.naming_errors([&] { return dsl::element_of(x, value); }));
  return draft.finish();
}

Tensor Slice::operator()(const Tensor& x) const {
  const Sizes by = steps.empty() ? Sizes(axes.size(), 1) : steps;
  Draft draft(*this, graph::Slice{}, x);
  draft.check(!axes.empty(), "it needs the axes to slice");
  return draft.list("starts", starts.empty() ? open_bounds(by, /*start=*/true) : starts)
      .list("ends", ends.empty() ? open_bounds(by, /*start=*/false) : ends)
      .list("axes", axes)
      .list("steps", by)
      .finish();
}

Tensor Gather::operator()(const Tensor& x) const {
  return Draft(*this, graph::Gather{axis}, x).list("indices", indices).finish();
}

Tensor Gather::operator()(const Tensor& x, const Tensor& positions) const {
  return Draft(*this, graph::Gather{axis}, x).operand(positions).finish();
}

Tensor Expand::operator()(const Tensor& x) const {
  return Draft(*this, graph::Expand{}, x).list("shape", shape).finish();
}

Tensor Reshape::operator()(const Tensor& x) const {
  return Draft(*this, graph::Reshape{literal_zero}, x).list("shape", shape).finish();
}

Tensor Reshape::operator()(const Tensor& x, const Tensor& sizes) const {
  return Draft(*this, graph::Reshape{literal_zero}, x).operand(sizes).finish();
}

Tensor Flatten::operator()(const Tensor& x) const {
  return Draft(*this, graph::Flatten{axis}, x).finish();
}

Tensor Squeeze::operator()(const Tensor& x) const {
  return Draft(*this, graph::Squeeze{axes}, x).finish();
}

Tensor Unsqueeze::operator()(const Tensor& x) const {
  return Draft(*this, graph::Unsqueeze{axes}, x).finish();
}

Tensor Transpose::operator()(const Tensor& x) const {
  return Draft(*this, graph::Transpose{axes}, x).finish();
}

Tensor ToLayout::operator()(const Tensor& x) const {
  const int64_t target = x.as(layout).channel_axis();
  if (target == x.channel_axis()) return x.as(layout);
  Sizes axes = dsl::spatial_axes(x);
  axes.insert(axes.begin(), 0);
  axes.insert(axes.begin() + target, x.channel_axis());
  return (x << Transpose{name, axes}).as(layout);
}

Tensor ShapeOf::operator()(const Tensor& x) const {
  return Draft(*this, graph::ShapeOf{}, x).finish();
}

}  // namespace inlay
