// A small segmentation network with a bit of everything, saved as users would find it.

#pragma once

#include <filesystem>

#include "frontends/native/native.h"
#include "inlay/inlay.h"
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
  Net net("segmenter", seeded(1));
  const Tensor image = net.input("image", DType::f32, {1, 3, "height", "width"});
  const Tensor skip = image << Conv{.filters = 16, .kernel = 3, .padding = same};
  Tensor y = skip << MaxPool{.kernel = 2} << Depthwise{.kernel = 3, .padding = same};
  y = y * (y << GlobalAveragePool{.keep_axes = true});
  y = concat({skip, y << Resize{.scale = 2, .mode = Resize::Mode::linear},
              y << Deconv{.filters = 8, .kernel = 2, .stride = 2}});
  net.output("mask", y << Deconv{.filters = 2, .kernel = 3, .padding = same} << Softmax{});
  net.build().save(scratch_path("segmenter.inlay"));
  return scratch_path("segmenter.inlay");
}

}  // namespace inlay::testing
