// Cast, Quantize, Dequantize and Requantize.

#include <algorithm>
#include <utility>

#include "ops/quantization.h"
#include "ops/reference/elements.h"
#include "ops/reference/kernels.h"
#include "ops/reference/strided.h"

namespace inlay::ops::reference {
namespace {

using Convert = void (*)(const std::byte* from, std::byte* to);

Convert converter(DType source, DType target) {
  return with_type(source, [&]<class From>(From) {
    return with_type(target, []<class To>(To) -> Convert {
      return [](const std::byte* from, std::byte* to) {
        store(to, narrow<To>(widen(load<From>(from))));
      };
    });
  });
}

// The kernel that stores `map(x, channel)`, where `channel` is the index of x along `axis`.
template <class Map>
Function map_channels(int64_t axis, Map map) {
  return [axis, map = std::move(map)](Inputs inputs, const View& output) {
    const Strided x(inputs[0]);
    const Strided y(output);
    for_each_index(y, [&](const Index& at) { y.write(y.at(at), map(x.read(x.at(at)), at[axis])); });
  };
}

}  // namespace

Function kernel_for(const graph::Cast& cast, const Site& site) {
  return [convert = converter(site.type(0).dtype, cast.to)](Inputs inputs, const View& output) {
    for_each_element(convert, Strided(inputs[0]), Strided(output));
  };
}

Function kernel_for(const graph::Quantize& /*quantize*/, const Site& site) {
  if (site.quantized()) return look_up(site);
  return map_elements([rescale = rescale_of(site.graph, site.node)](double x) {
    return rescale.apply(static_cast<float>(x));
  });
}

Function kernel_for(const graph::Dequantize& /*dequantize*/, const Site& site) {
  const Quantization quantization = site.type(0).quantization.value_or(Quantization{});
  return map_channels(quantization.axis, [quantization](double x, int64_t channel) {
    return static_cast<float>(x - channel_entry(quantization.zero_points, channel)) *
           channel_entry(quantization.scales, channel);
  });
}

Function kernel_for(const graph::Requantize& requantize, const Site& site) {
  const OutputStage stage = output_stage(site.graph, site.node).value_or(OutputStage{});
  const bool per_channel =
      std::max({stage.bias.size(), stage.multipliers.size(), stage.scales.size()}) > 1;
  return map_channels(per_channel ? site.input_axis(requantize.axis) : 0,
                      [stage](double sum, int64_t channel) {
                        return stage.apply(static_cast<int32_t>(sum), channel);
                      });
}

}  // namespace inlay::ops::reference
