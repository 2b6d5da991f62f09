#include "frontends/dsl/axes.h"

#include "base/fail.h"

namespace inlay::dsl {

std::string_view name_of(Layout layout) { return layout == Layout::nchw ? "NCHW" : "NHWC"; }

int64_t channel_axis(Layout layout, size_t rank) {
  return rank < 2 ? 0 : static_cast<int64_t>(graph::Window{.layout = layout}.channel_axis(rank));
}

Sizes spatial_axes(const Tensor& x) {
  Sizes axes;
  for (int64_t axis = 1; axis < std::ssize(x.shape()); ++axis) {
    if (axis != x.channel_axis()) axes.push_back(axis);
  }
  return axes;
}

graph::Window window_over(const Tensor& x, const Extent& stride, const Padding& padding,
                          const Extent& dilation) {
  const size_t axes = spatial_axes(x).size();
  return {.strides = stride.over(axes),
          .dilations = dilation.over(axes),
          .pads_begin = padding.before.over(axes),
          .pads_end = padding.after.over(axes),
          .padding = static_cast<graph::Window::Padding>(padding.rule),
          .layout = x.layout()};
}

void add_border(graph::Window& window, const InnerBorder& border, int64_t sign) {
  if (border.top == 0 && border.right == 0) return;
  require(border.top >= 0 && border.right >= 0, "the inner border cannot be negative");
  require(window.padding == graph::Window::Padding::given && !window.pads_end.empty(),
          "an inner border needs padding that is given in numbers");
  if (border.top > 0) {
    require(window.pads_begin.size() == 2, "only a 2-D input has a top for the inner border");
    window.pads_begin.front() += sign * border.top;
  }
  window.pads_end.back() += sign * border.right;
}

}  // namespace inlay::dsl
