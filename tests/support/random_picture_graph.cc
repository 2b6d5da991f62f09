#include "tests/support/random_picture_graph.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace inlay::testing {
namespace {

using graph::ValueId;

constexpr int64_t kLargeTensor = 12'000;  // Elements. Such a one grows no more.

class PictureGraph {
 public:
  PictureGraph(uint32_t seed, DType dtype) : net_(seed), quantized_(dtype != DType::f32) {
    Sizes sizes = {net_.one_of({1, 1, 1, 2}), net_.one_of({1, 3, 3, 8})};
    if (net_.chance(0.85)) sizes.push_back(net_.between(6, 30));
    sizes.push_back(net_.between(12, 36));
    axes_ = sizes.size() - 2;
    values_ = {net_.input(sizes, dtype)};
    for (int64_t left = net_.between(2, 10); left > 0; --left) values_.push_back(grow(recent()));
    net_.output(values_.back());
    while (net_.chance(0.3)) net_.output(recent());
  }

  const Network& network() const { return net_; }

 private:
  ValueId recent() {
    return net_.chance(0.8) ? values_.back() : values_[net_.between(0, std::ssize(values_) - 1)];
  }

  Sizes sizes_of(ValueId x) const { return net_.graph.sizes(x); }

  Sizes each_axis(int64_t low, int64_t high) {
    Sizes values(axes_);
    for (int64_t& value : values) value = net_.between(low, high);
    return values;
  }

  ValueId linear(const graph::Op& op, ValueId x, Sizes weights, const Sizes& kernel) {
    weights.insert(weights.end(), kernel.begin(), kernel.end());
    const auto depth = static_cast<float>(sizes_of(x)[1] * element_count(kernel));
    const ValueId filter = net_.constant(weights, 1.5F / std::sqrt(depth), net_.dtype(x));
    return net_.add(op, {x, filter},
                    quantized_ ? std::optional(net_.encoding(net_.dtype(x))) : std::nullopt);
  }

  ValueId conv(ValueId x, int64_t filters, int64_t most_stride = 1, int64_t groups = 1) {
    const graph::Window window = {.strides = each_axis(1, most_stride),
                                  .dilations = each_axis(1, net_.one_of({1, 1, 2})),
                                  .padding = graph::Window::Padding::same_upper};
    return linear(graph::Conv{window, groups}, x, {filters, sizes_of(x)[1] / groups},
                  each_axis(1, 4));
  }

  ValueId deconv(ValueId x) {
    const Sizes strides = each_axis(1, 3);
    const graph::Window window = {.strides = strides, .pads_begin = each_axis(0, 1)};
    const Sizes kernel = net_.chance(0.3) ? Sizes(axes_, 3) : each_axis(2, 5);
    return linear(graph::Deconv{window}, x, {sizes_of(x)[1], net_.one_of({1, 3, 17})}, kernel);
  }

  ValueId pool(ValueId x) {
    const auto kind = net_.chance(0.5) ? graph::Pool::Kind::max : graph::Pool::Kind::average;
    return net_.add(
        graph::Pool{kind,
                    each_axis(2, 3),
                    {.strides = each_axis(1, 2), .padding = graph::Window::Padding::same_lower}},
        {x});
  }

  ValueId resize(ValueId x, Sizes sizes) {
    sizes[1] = sizes_of(x)[1];
    const graph::Resize op = {static_cast<graph::Resize::Mode>(net_.between(0, 1)),
                              static_cast<graph::Resize::Coordinates>(net_.between(0, 3))};
    return net_.add(op, {x, graph::kAbsent, net_.integers(sizes)});
  }

  ValueId pad(ValueId x) {
    Sizes pads;
    for (int side = 0; side < 2; ++side) {
      pads.insert(pads.end(), {0, net_.one_of({0, 0, 0, 1})});
      for (const int64_t pad : each_axis(0, 4)) pads.push_back(pad);
    }
    return net_.add(graph::Pad{static_cast<graph::Pad::Mode>(net_.one_of({0, 0, 1, 1, 2, 3}))},
                    {x, net_.integers(pads)});
  }

  ValueId crop(ValueId x) {
    Sizes starts = each_axis(0, 2);
    const Sizes sizes = sizes_of(x);
    Sizes ends(sizes.begin() + 2, sizes.end());
    for (size_t i = 0; i < axes_; ++i) {
      starts[i] = std::min(starts[i], ends[i] - 1);
      ends[i] = std::max(ends[i] - net_.between(0, 2), starts[i] + 1);
    }
    return net_.add(graph::Slice{}, {x, net_.integers(starts), net_.integers(ends),
                                     net_.integers(axes_ == 2 ? Sizes{2, 3} : Sizes{2}),
                                     net_.integers(each_axis(1, net_.one_of({1, 1, 2})))});
  }

  // Depth to space in either order of channels, and perhaps back again.
  ValueId shuffle(ValueId x) {
    if (axes_ == 1) return crop(x);
    const auto regroup = [&](ValueId from, const Sizes& split, const Sizes& axes, const Sizes& to) {
      const ValueId parts = net_.add(graph::Reshape{}, {from, net_.integers(split)});
      return net_.add(graph::Reshape{},
                      {net_.add(graph::Transpose{axes}, {parts}), net_.integers(to)});
    };
    const int64_t c = net_.one_of({1, 4});
    x = conv(x, c * 6);
    const Sizes deep = sizes_of(x);
    const auto [n, h, w] = std::array{deep[0], deep[2], deep[3]};
    const Sizes shallow = {n, c, h * 2, w * 3};
    x = net_.chance(0.5) ? regroup(x, {n, c, 2, 3, h, w}, {0, 1, 4, 2, 5, 3}, shallow)
                         : regroup(x, {n, 2, 3, c, h, w}, {0, 3, 4, 1, 5, 2}, shallow);
    if (net_.chance(0.5)) return x;
    return regroup(conv(x, c), {n, c, h, 2, w, 3},
                   net_.chance(0.5) ? Sizes{0, 1, 3, 5, 2, 4} : Sizes{0, 5, 3, 1, 2, 4}, deep);
  }

  // Down, through a layer, up again, and joined with what went in.
  ValueId skip(ValueId x) {
    ValueId deep = pool(x);
    deep = net_.chance(0.3) ? skip(deep) : conv(deep, sizes_of(x)[1]);
    deep = resize(deep, sizes_of(x));
    if (quantized_) {
      deep = net_.add(graph::Quantize{}, {deep}, graph::encoding_of(net_.graph.value(x).type));
    }
    return conv(
        net_.add(graph::Concat{}, net_.chance(0.5) ? std::vector{x, deep} : std::vector{deep, x}),
        net_.one_of({4, 9}));
  }

  ValueId grow(ValueId x) {
    Sizes sizes = sizes_of(x);
    switch (net_.between(0, element_count(sizes) > kLargeTensor ? 8 : 14)) {
      case 0:
      case 1:
        return conv(x, net_.one_of({1, 4, 9, 20}), net_.one_of({1, 1, 2, 3}));
      case 2:
        return conv(x, sizes[1], 2, sizes[1]);
      case 3:
        return net_.unary(static_cast<graph::Unary::Kind>(net_.between(0, 3)), x);
      case 4:
        return net_.binary(graph::Binary::Kind::add, x, conv(conv(x, 4), sizes[1]));
      case 5:
        return pool(x);
      case 6:
        return skip(x);
      case 7:
        if (net_.chance(0.3)) return net_.add(graph::Softmax{net_.one_of({1, 1, 2})}, {x});
        return net_.add(graph::Concat{net_.one_of({1, 1, 1, 0, 2})}, {x, x});
      case 8:
        return net_.binary(
            graph::Binary::Kind::multiply, x,
            net_.add(graph::Reduce{.axes = axes_ == 2 ? Sizes{2, 3} : Sizes{2}}, {x}));
      case 9:
        return pad(x);
      case 10:
        for (size_t axis = 2; axis < sizes.size(); ++axis) sizes[axis] = net_.between(5, 40);
        return resize(x, sizes);
      case 11:
        return crop(x);
      case 12:
        return shuffle(x);
      default:
        return deconv(x);
    }
  }

  Network net_;
  bool quantized_;
  size_t axes_;
  std::vector<ValueId> values_;
};

}  // namespace

Network random_picture_graph(uint32_t seed, DType dtype) {
  return PictureGraph(seed, dtype).network();
}

}  // namespace inlay::testing
