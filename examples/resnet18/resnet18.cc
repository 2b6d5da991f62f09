// ResNet-18, from a checkpoint of timm or torchvision. It takes RGB in [0, 1].

#include <inlay/inlay.h>

#include <iostream>

using namespace inlay;

namespace {

Tensor basic_block(const Tensor& x, int filters, int stride) {
  const Tensor y = x << Conv{"conv1", filters, 3, stride, 1} << BatchNorm{"bn1"} << Relu{}
                     << Conv{"conv2", filters, 3, 1, 1} << BatchNorm{"bn2"};
  if (stride == 1) return y + x << Relu{};
  return y + (x << Conv{"downsample.0", filters, 1, stride} << BatchNorm{"downsample.1"}) << Relu{};
}

Tensor stage(const Tensor& x, int filters, int stride) {
  return x << scope("0", basic_block, filters, stride) << scope("1", basic_block, filters, 1);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw Error(ErrorCode::invalid, "usage: resnet18 WEIGHTS.safetensors OUT.inlay");
  Net net("resnet18", safetensors(argv[1]));
  const Tensor image = net.input("image", DType::f32, {"batch", 3, 224, 224});
  const Tensor mean = net.constant({{3, 1, 1}, {0.485F, 0.456F, 0.406F}});
  const Tensor deviation = net.constant({{3, 1, 1}, {0.229F, 0.224F, 0.225F}});

  Tensor x = (image - mean) / deviation;
  x = x << Conv{.name = "conv1", .filters = 64, .kernel = 7, .stride = 2, .padding = 3}
        << BatchNorm{"bn1"} << Relu{} << MaxPool{.kernel = 3, .stride = 2, .padding = 1};
  x = x << scope("layer1", stage, 64, 1) << scope("layer2", stage, 128, 2)
        << scope("layer3", stage, 256, 2) << scope("layer4", stage, 512, 2);
  net.output("logits", x << GlobalAveragePool{} << Dense{.name = "fc", .units = 1000});
  net.build().save(argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
