// A small segmentation network with a bit of everything, saved as users would find it.

#pragma once

#include <filesystem>

#include "frontends/native/native.h"
#include "tests/support/files.h"
#include "tests/support/networks.h"

namespace inlay::testing {

inline std::filesystem::path save(const Network& net, const char* name) {
  OutputFile file(scratch_path(name));
  native::write(net.graph, file);
  file.commit();
  return scratch_path(name);
}

// From "image", 1x3x{height}x{width} with even sides, to 1x2x{height}x{width}.
inline std::filesystem::path saved_segmenter() {
  using namespace graph;
  Network net;
  const Window same = {.padding = Window::Padding::same_upper};
  const Window halving = {.strides = {2, 2}};
  const ValueId image = net.graph.add_input("image", {DType::f32, {1, 3, "height", "width"}});
  const ValueId skip = net.add(Conv{same}, {image, net.constant({16, 3, 3, 3})});
  ValueId y = net.add(Pool{.kernel = {2, 2}, .window = halving}, {skip});
  y = net.add(Conv{same, 16}, {y, net.constant({16, 1, 3, 3})});
  y = net.binary(Binary::Kind::multiply, y, net.add(Reduce{.axes = {2, 3}}, {y}));
  const ValueId scales = net.graph.add_constant("scales", Constant::of<float>({4}, {1, 1, 2, 2}));
  y = net.add(Concat{1}, {skip, net.add(Resize{Resize::Mode::linear}, {y, scales}),
                          net.add(Deconv{halving}, {y, net.constant({16, 8, 2, 2})})});
  y = net.add(Deconv{same}, {y, net.constant({40, 2, 3, 3}, 0.02F)});
  net.output(net.add(Softmax{1}, {y}));
  return save(net, "segmenter.inlay");
}

}  // namespace inlay::testing
