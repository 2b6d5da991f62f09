// A U-Net for pictures whose sides are multiples of 16. Without a checkpoint its weights are made
// up, which is enough to plan it and time it.

#include <inlay/inlay.h>

#include <iostream>
#include <string>

using namespace inlay;

namespace {

constexpr int kTopFilters = 32;
constexpr int kBottomFilters = 512;

Tensor convolve_twice(const Tensor& x, int filters) {
  return x << Conv{.name = "conv1", .filters = filters, .kernel = 3, .padding = same} << Relu{}
           << Conv{.name = "conv2", .filters = filters, .kernel = 3, .padding = same} << Relu{};
}

// One level of the U, with all the levels below it.
Tensor level(const Tensor& x, int filters) {
  if (filters == kBottomFilters) return x << scope("bottom", convolve_twice, filters);
  const std::string width = std::to_string(filters);
  const Tensor skip = x << scope("encode" + width, convolve_twice, filters);
  const Tensor up = level(skip << MaxPool{.kernel = 2}, 2 * filters)
                    << Deconv{.name = "up" + width, .filters = filters, .kernel = 2, .stride = 2};
  return concat({skip, up}) << scope("decode" + width, convolve_twice, filters);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 3) {
    throw Error(ErrorCode::invalid, "usage: unet [WEIGHTS.safetensors] OUT.inlay");
  }
  Net net("unet", argc == 3 ? safetensors(argv[1]) : seeded(1));
  const Tensor image = net.input("image", DType::f32, {"batch", 3, "height", "width"});
  net.output("mask", level(image, kTopFilters) << Conv{.name = "head", .filters = 1} << Sigmoid{});
  net.build().save(argv[argc - 1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
