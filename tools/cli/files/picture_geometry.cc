#include "tools/cli/files/picture_geometry.h"

#include <optional>

#include "tools/cli/files/errors.h"
#include "tools/cli/files/tensor.h"

namespace inlay::cli {
namespace {

constexpr int kRank = 4;

bool is_channel_count(int64_t size) { return size == 1 || size == 3 || size == 4; }

Shape with_four_axes(Shape shape) {
  while (shape.size() < kRank) shape.insert(shape.begin(), 1);
  return shape;
}

std::optional<Layout> evident_layout(const Shape& declared) {
  const Shape shape = with_four_axes(declared);
  if (is_channel_count(shape[1].size)) return Layout::nchw;
  if (is_channel_count(shape[3].size)) return Layout::nhwc;
  return std::nullopt;
}

// Finds the picture in `tensor`, with `open` standing in for the dimensions that are not known.
PictureGeometry locate(const TensorInfo& tensor, Layout layout, const PictureSize& open) {
  const TensorType& type = tensor.type;
  const Shape shape = with_four_axes(type.shape);
  Sizes sizes = layout == Layout::nchw ? Sizes{1, open.channels, open.height, open.width}
                                       : Sizes{1, open.height, open.width, open.channels};
  for (int axis = 0; axis < kRank; ++axis) {
    if (shape[axis].known()) sizes[axis] = shape[axis].size;
  }
  const PictureSize picture =
      layout == Layout::nchw
          ? PictureSize{.height = sizes[2], .width = sizes[3], .channels = sizes[1]}
          : PictureSize{.height = sizes[1], .width = sizes[2], .channels = sizes[3]};

  const int64_t rank = std::ssize(type.shape);
  const bool is_picture = rank >= 2 && rank <= kRank && sizes[0] == 1 &&
                          is_channel_count(picture.channels) && element_count(sizes) > 0;
  if (!is_picture) {
    refuse("'{}' is {}, not one picture of 1, 3 or 4 channels; use a .npy file", tensor.name,
           to_string(type));
  }
  if (!is_floating(type.dtype) && !type.quantization && !holds_levels(type)) {
    refuse("'{}' is {}, but a picture needs a floating, quantised or u8 tensor; use a .npy file",
           tensor.name, to_string(type));
  }
  return {.type = {type.dtype, {sizes.end() - rank, sizes.end()}, type.quantization},
          .layout = layout,
          .picture = picture};
}

}  // namespace

PictureGeometry input_geometry(const TensorInfo& input, int64_t height, int64_t width) {
  return locate(input, evident_layout(input.type.shape).value_or(Layout::nchw),
                {.height = height, .width = width, .channels = 3});
}

PictureGeometry output_geometry(const TensorInfo& output, const Shape& declared) {
  // The declared shape goes first: once known, a height of 3 would look like channels.
  const Layout planned = evident_layout(output.type.shape).value_or(Layout::nchw);
  return locate(output, evident_layout(declared).value_or(planned), {});
}

}  // namespace inlay::cli
