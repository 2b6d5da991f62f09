// Attention, and the rotary embedding that goes before it.

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

using enum graph::Compare::Kind;

constexpr double kMasked = -std::numeric_limits<double>::infinity();

// The positions of the inputs.
constexpr size_t kQ = 0;
constexpr size_t kK = 1;
constexpr size_t kV = 2;
constexpr size_t kMask = 3;
constexpr size_t kPastKeys = 4;
constexpr size_t kPastValues = 5;
constexpr size_t kValidKeys = 6;

// As [batch, heads, steps, size]. An input of three axes has its heads side by side.
Term by_head(const Term& x, std::optional<int64_t> heads) {
  if (x.rank() == 4) return x;
  require(x.rank() == 3 && heads > 0,
          "an input is {}, but must have 4 axes, or 3 and a number of heads", to_string(x.shape()));
  return x.reshaped({x.sizes({0, 1}), heads.value_or(0), -1}).transposed({0, 2, 1, 3});
}

Term side_by_side(const Term& heads) {
  return heads.transposed({0, 2, 1, 3}).reshaped({heads.sizes({0, 2}), -1});
}

// Repeats each head of the keys or values for the group of queries that shares it.
Term for_each_query_head(const Term& x, const Term& q) {
  if (x.dim(1).size == 1 || (x.dim(1).known() && x.dim(1) == q.dim(1))) return x;
  const Term groups = q.size(1).apply(graph::Iota{}) / (q.size(1) / x.size(1));
  return x.apply(graph::Gather{1}, {groups});
}

// How far a query sees to each side of its own place, where that is bounded.
struct Reach {
  int64_t left;
  int64_t right;
};

// All that is added to the scores, if anything is.
std::optional<Term> read_mask(Node& node, Reach reach, const Term& q, const Term& k) {
  const auto bias_of = [&](const Term& allowed) {
    return allowed.select(q.like(0), q.like(kMasked));
  };
  std::optional<Term> mask = node.optional_term(kMask);
  if (mask) {
    mask = mask->dtype() == DType::boolean ? bias_of(*mask) : mask->cast(q.dtype());
    if (node.opset() >= 24 && (!k.dim(2).known() || mask->dim(-1) != k.dim(2))) {
      std::vector<Term::Piece> pads(2 * mask->rank(), 0);
      pads.back() = k.size(2) - mask->size(-1);
      mask = mask->apply(graph::Pad{}, {q.list(pads), q.like(kMasked)});
    }
  }
  const auto allow = [&](const Term& allowed) {
    mask = mask ? *mask + bias_of(allowed) : bias_of(allowed);
  };
  const Term keys = k.size(2).apply(graph::Iota{});
  Term queries = q.positions(2);
  if (node.has_input(kPastKeys)) queries = queries + node.term(kPastKeys).size(2);
  if (node.has_input(kValidKeys)) {
    const Term valid = node.term(kValidKeys).reshaped({-1, 1, 1, 1});
    allow(keys.apply(less, valid));
    queries = queries + valid - q.size(2);
  }
  if (reach.left >= 0) allow((queries - q.list({reach.left})).apply(less_equal, keys));
  if (reach.right >= 0) allow(keys.apply(less_equal, queries + q.list({reach.right})));
  return mask;
}

// The scores as they are scaled, capped, masked and made into shares, which is how
// `qk_matmul_output_mode` numbers them.
std::vector<Term> score_stages(const Term& q, const Term& k, const std::optional<Term>& mask,
                               float scale, float cap) {
  const Term scaled = (q * scale).apply(graph::MatMul{.transpose_b = true}, {k});
  const Term capped = cap > 0 ? (scaled / cap).apply(graph::Unary::Kind::tanh) * cap : scaled;
  const Term masked = mask ? capped + *mask : capped;
  const Term blind = masked.reduce(graph::Reduce::Kind::max, {-1}).apply(equal, q.like(kMasked));
  return {scaled, capped, masked, blind.select(q.like(0), masked.apply(graph::Softmax{}))};
}

void attention(Node& node) {
  const std::optional<int64_t> query_heads = node.find<int64_t>("q_num_heads");
  const std::optional<int64_t> key_heads = node.find<int64_t>("kv_num_heads");
  const std::optional<float> given_scale = node.find<float>("scale");
  const float cap = node.real("softcap", 0);
  const int64_t shown_stage = node.integer("qk_matmul_output_mode", 0);
  require(shown_stage >= 0 && shown_stage <= 3, "'qk_matmul_output_mode' is {}", shown_stage);
  Reach reach = {node.integer("left_window_size", -1), node.integer("right_window_size", -1)};
  if (node.flag("is_causal")) reach.right = 0;
  node.ignore({"softmax_precision"});  // It is never less than f32.

  const auto with_past = [&](size_t now, size_t past) {
    const Term x = by_head(node.term(now), key_heads);
    return node.has_input(past) ? joined(2, {node.term(past), x}) : x;
  };
  Term q = by_head(node.term(kQ), query_heads);
  const Term keys = with_past(kK, kPastKeys);
  const Term values = with_past(kV, kPastValues);
  const Term k = for_each_query_head(keys, q);
  const Term v = for_each_query_head(values, q).cast(q.dtype());
  const std::optional<Term> mask = read_mask(node, reach, q, k);

  const auto head_size = static_cast<float>(q.dim(3).size);
  const float scale = given_scale.value_or(head_size > 0 ? 1 / std::sqrt(head_size) : 1);
  if (!given_scale && !q.dim(3).known())
    q = q / q.size(3).cast(q.dtype()).apply(graph::Unary::Kind::sqrt);
  const std::vector<Term> stages = score_stages(q, k, mask, scale, cap);
  const Term y = cap > 0 ? stages.back().apply(graph::MatMul{}, {v})
                         : q.apply(graph::Attention{scale},
                                   mask ? std::vector{k, v, *mask} : std::vector{k, v});

  const std::vector<Term> results = {node.term(kQ).rank() == 3 ? side_by_side(y) : y, keys, values,
                                     stages[shown_stage]};
  for (size_t i = 0; i < results.size() && i < node.output_count(); ++i) node.produce(results[i]);
}

// The first channels of each head form pairs, which turn by their step's angles.
void rotary_embedding(Node& node) {
  const bool interleaved = node.flag("interleaved");
  const int64_t given_span = node.integer("rotary_embedding_dim", 0);
  const std::optional<int64_t> heads = node.find<int64_t>("num_heads");
  const Term x = by_head(node.term(0), heads);
  const auto angles = [&](size_t position) {
    const Term table = node.term(position);
    return (node.has_input(3) ? table.apply(graph::Gather{}, {node.term(3)}) : table)
        .unsqueezed({1});
  };
  const Term cosines = angles(1);
  const Term sines = angles(2);
  const Term span = given_span != 0 ? x.list({given_span}) : x.size(3);
  const Term a = interleaved ? x.sliced(3, 0, span, 2) : x.sliced(3, 0, span / 2);
  const Term b = interleaved ? x.sliced(3, 1, span, 2) : x.sliced(3, span / 2, span);
  const Sizes pair = {interleaved ? 4 : 3};
  Term y = joined(pair[0], {(a * cosines - b * sines).unsqueezed(pair),
                            (a * sines + b * cosines).unsqueezed(pair)})
               .reshaped({x.sizes({0, 1, 2}), span});
  if (given_span != 0) y = joined(3, {y, x.sliced(3, span, kToTheEnd)});
  node.produce(node.term(0).rank() == 3 ? side_by_side(y) : y);
}

}  // namespace

Lowerings attention_lowerings() {
  return {
      {"Attention", attention},
      {"RotaryEmbedding", rotary_embedding},
  };
}

}  // namespace inlay::onnx
