// Operators that slide a window: convolutions and pools.

#include <algorithm>
#include <optional>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

using graph::Pool;
using graph::Window;

constexpr int64_t kLeadingAxes = 2;  // Batch and channels; or, of weights, two kinds of channel.

Window read_window(Node& node) {
  Window window{.strides = node.integers("strides"), .dilations = node.integers("dilations")};
  const Sizes pads = node.integers("pads");
  const auto automatic = node.choice<std::optional<Window::Padding>>(
      "auto_pad", {
                      {"NOTSET", std::nullopt},
                      {"", std::nullopt},
                      {"VALID", Window::Padding::given},
                      {"SAME_UPPER", Window::Padding::same_upper},
                      {"SAME_LOWER", Window::Padding::same_lower},
                  });
  if (automatic) {
    require(std::ranges::count(pads, 0) == std::ssize(pads),
            "it has both 'auto_pad' and 'pads'; remove one");
    window.padding = *automatic;
  } else {
    require(pads.size() % 2 == 0, "'pads' has {} entries, but each axis takes two", pads.size());
    const auto middle = pads.begin() + std::ssize(pads) / 2;
    window.pads_begin.assign(pads.begin(), middle);
    window.pads_end.assign(middle, pads.end());
  }
  return window;
}

// The weights give the kernel's size. `kernel_shape` may only repeat it.
void check_kernel_shape(Node& node) {
  const Sizes declared = node.integers("kernel_shape");
  if (declared.empty()) return;
  const Shape weights = node.type(node.input(1)).shape;
  const auto agree = [](int64_t size, const Dim& dim) { return !dim.known() || dim.size == size; };
  require(std::ssize(weights) == kLeadingAxes + std::ssize(declared) &&
              std::equal(declared.begin(), declared.end(), weights.begin() + kLeadingAxes, agree),
          "'kernel_shape' is {}, but the weights are {}", to_string(declared), to_string(weights));
}

void conv(Node& node) {
  const graph::Conv conv{.window = read_window(node), .groups = node.integer("group", 1)};
  check_kernel_shape(node);
  node.produce(conv, {node.input(0), node.input(1), node.optional_input(2)});
}

void conv_transpose(Node& node) {
  graph::Deconv deconv{.window = read_window(node),
                       .groups = node.integer("group", 1),
                       .output_padding = node.integers("output_padding"),
                       .output_sizes = node.integers("output_shape")};
  check_kernel_shape(node);
  const ValueId x = node.input(0);
  if (Sizes& sizes = deconv.output_sizes; !sizes.empty()) {
    // Some exporters give the whole shape.
    if (sizes.size() > kLeadingAxes && std::ssize(sizes) == node.rank(x)) {
      sizes.erase(sizes.begin(), sizes.begin() + kLeadingAxes);
    }
    // ONNX has the sizes override the pads.
    deconv.window.pads_begin.clear();
    deconv.window.pads_end.clear();
  }
  node.produce(deconv, {x, node.input(1), node.optional_input(2)});
}

Pool read_pool(Node& node, Pool::Kind kind) {
  return {.kind = kind,
          .kernel = node.required<Sizes>("kernel_shape"),
          .window = read_window(node),
          .ceil_mode = node.flag("ceil_mode")};
}

void max_pool(Node& node) {
  const Pool pool = read_pool(node, Pool::Kind::max);
  node.ignore({"storage_order"});  // Of the indices, which are refused.
  node.produce(pool, {node.input(0)});
}

void average_pool(Node& node) {
  Pool pool = read_pool(node, Pool::Kind::average);
  pool.count_padding = node.flag("count_include_pad");
  node.produce(pool, {node.input(0)});
}

template <graph::Reduce::Kind kKind>
void global_pool(Node& node) {
  const ValueId x = node.input(0);
  node.produce(graph::Reduce{.kind = kKind, .axes = axis_range(kLeadingAxes, node.rank(x))}, {x});
}

// The p-th root of the sum of p-th powers, which `sum_of` takes.
void produce_norm(Node& node, const auto& sum_of) {
  const auto p = static_cast<double>(node.integer("p", 2));
  const Term x = node.term(0).widened();
  const auto raised = [](const Term& base, double exponent) {
    return base.apply(graph::Binary::Kind::power, base.like(exponent));
  };
  const Term total = sum_of(raised(x.apply(graph::Unary::Kind::abs), p));
  node.produce(raised(total, 1 / p).narrowed(node.term(0).dtype()));
}

void lp_pool(Node& node) {
  Pool pool = read_pool(node, Pool::Kind::average);
  pool.count_padding = true;
  node.refuse_if_set("ceil_mode");
  produce_norm(node, [&](const Term& x) {
    const Term average = x.apply(pool);
    return average * average.like(static_cast<double>(element_count(pool.kernel)));
  });
}

void global_lp_pool(Node& node) {
  produce_norm(node, [](const Term& x) {
    return x.reduce(graph::Reduce::Kind::sum, axis_range(kLeadingAxes, x.rank()));
  });
}

}  // namespace

Lowerings window_lowerings() {
  return {
      {"AveragePool", average_pool},
      {"Conv", conv},
      {"ConvTranspose", conv_transpose},
      {"GlobalAveragePool", global_pool<graph::Reduce::Kind::mean>},
      {"GlobalLpPool", global_lp_pool},
      {"GlobalMaxPool", global_pool<graph::Reduce::Kind::max>},
      {"LpPool", lp_pool},
      {"MaxPool", max_pool},
  };
}

}  // namespace inlay::onnx
