#include "tests/support/random_graph.h"

#include <algorithm>
#include <vector>

#include "ops/view.h"

namespace inlay::testing {
namespace {

using graph::ValueId;

class RandomGraph {
 public:
  explicit RandomGraph(uint32_t seed) : net_(seed) {
    const int64_t side = net_.one_of({1, 4, 4, 6});
    values_ = {net_.input({net_.one_of({1, 1, 2}), net_.one_of({1, 4, 4, 9}), side, side})};
    for (int64_t left = net_.between(2, 16); left > 0; --left) values_.push_back(grow(recent()));
    net_.output(values_.back());
    while (net_.chance(0.4)) net_.output(recent());
  }

  const Network& network() const { return net_; }

 private:
  // Mostly the latest value, so that long chains form.
  ValueId recent() {
    return net_.chance(0.6) ? values_.back() : values_[net_.between(0, std::ssize(values_) - 1)];
  }

  // A value with the same sizes as x, except along `free_axis`.
  ValueId partner(ValueId x, int64_t free_axis = -1) {
    std::vector<ValueId> matching = values_;
    std::erase_if(matching, [&](ValueId other) {
      Sizes sizes = net_.graph.sizes(other);
      if (free_axis >= 0) sizes[free_axis] = net_.graph.sizes(x)[free_axis];
      return sizes != net_.graph.sizes(x);
    });
    if (net_.chance(0.1)) return net_.constant(net_.graph.sizes(x));
    return matching[net_.between(0, std::ssize(matching) - 1)];
  }

  Sizes shuffled(Sizes values) {
    for (int64_t i = 1; i < std::ssize(values); ++i)
      std::swap(values[i], values[net_.between(0, i)]);
    return values;
  }

  ValueId grow(ValueId x) {
    const Sizes sizes = net_.graph.sizes(x);
    const int64_t axis = net_.one_of({0, 1, 1, 1, 2, 3});
    switch (net_.between(0, element_count(sizes) > 4000 ? 9 : 12)) {
      case 0:
        return net_.conv(x, net_.one_of({1, 4, 9}), net_.one_of({1, 3}));
      case 1:
        return net_.conv(x, sizes[1], net_.one_of({1, 3}), net_.chance(0.5) ? sizes[1] : 1);
      case 2:
        return net_.unary(static_cast<graph::Unary::Kind>(net_.between(0, 6)), x);
      case 3:
      case 4:
        return net_.binary(static_cast<graph::Binary::Kind>(net_.between(0, 2)), partner(x), x);
      case 5:
        return net_.add(graph::Transpose{shuffled(ops::row_major(4))}, {x});
      case 6:
        return net_.add(graph::Reshape{}, {x, net_.integers(shuffled(sizes))});
      case 7:
        return net_.binary(graph::Binary::Kind::multiply, x,
                           net_.add(graph::Reduce{.axes = {2, 3}}, {x}));
      case 8:
        return net_.add(graph::Softmax{axis}, {x});
      case 9:
        return net_.add(graph::Pool{.kernel = {2, 2}, .window = {.pads_end = {1, 1}}}, {x});
      case 10:
        return net_.add(graph::Deconv{{.pads_begin = {1, 0}, .pads_end = {0, 1}}},
                        {x, net_.constant({sizes[1], sizes[1], 2, 2}, 0.3F)});
      default:
        return net_.add(graph::Concat{axis}, {partner(x, axis), x});
    }
  }

  Network net_;
  std::vector<ValueId> values_;
};

}  // namespace

Network random_graph(uint32_t seed) { return RandomGraph(seed).network(); }

}  // namespace inlay::testing
