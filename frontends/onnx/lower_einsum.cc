// Einsum. Its operands are taken from left to right, each pair in one matrix product.

#include <algorithm>
#include <cctype>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "frontends/onnx/lowerings.h"

namespace inlay::onnx {
namespace {

// A letter for each axis. The axes of an ellipsis get digits, counted from its end, so that they
// broadcast as in NumPy.
using Letters = std::string;

constexpr std::string_view kEllipsis = "...";

bool has(const Letters& labels, char label) { return labels.find(label) != Letters::npos; }

Letters those(Letters labels, const auto& is_wanted) {
  std::erase_if(labels, [&](char label) { return !is_wanted(label); });
  return labels;
}

Letters ellipsis_labels(int64_t count) {
  Letters labels;
  for (int64_t i = count; i-- > 0;) labels += static_cast<char>('0' + i);
  return labels;
}

// The labels of a tensor of this rank.
Letters parse(std::string text, int64_t rank) {
  const size_t dots = text.find(kEllipsis);
  if (dots != std::string::npos) text.erase(dots, kEllipsis.size());
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  require(std::ranges::all_of(text, is_letter), "'{}' in the equation is not letters", text);
  if (dots != std::string::npos) text.insert(dots, ellipsis_labels(rank - std::ssize(text)));
  require(std::ssize(text) == rank, "'{}' in the equation does not fit {} axes", text, rank);
  return text;
}

struct Factor {
  Term term;
  Letters labels;

  Sizes axes_of(const Letters& wanted) const {
    Sizes axes;
    for (const char label : wanted) axes.push_back(static_cast<int64_t>(labels.find(label)));
    return axes;
  }

  Term sizes_of(const Letters& wanted) const { return term.sizes(axes_of(wanted)); }
  Term in_order(const Letters& wanted) const { return term.transposed(axes_of(wanted)); }

  // As [stack..., rows, columns].
  Term as_matrices(const Letters& stack, const Letters& rows, const Letters& columns) const {
    Term ordered = in_order(stack + rows + columns);
    if (rows.size() == 1 && columns.size() == 1) return ordered;
    const auto merged = [&](const Letters& group) {
      return sizes_of(group).reduce(graph::Reduce::Kind::product, {0});
    };
    return ordered.reshaped({sizes_of(stack), merged(rows), merged(columns)});
  }
};

// Takes the diagonal wherever a label comes twice.
Factor without_repeats(const Factor& factor) {
  Letters distinct;
  for (const char label : factor.labels) {
    if (!has(distinct, label)) distinct += label;
  }
  if (distinct == factor.labels) return factor;
  std::vector<Term> indices;
  for (const char label : factor.labels) {
    const auto after = static_cast<int64_t>(distinct.size() - distinct.find(label));
    indices.push_back(
        factor.sizes_of({label}).apply(graph::Iota{}).unsqueezed(axis_range(1, after)));
  }
  return {factor.term.apply(graph::Lookup{}, indices), distinct};
}

// Sums over the labels that are not needed any more.
Factor keeping(const Factor& factor, const Letters& needed) {
  const Letters dropped = those(factor.labels, [&](char label) { return !has(needed, label); });
  return {
      factor.term.reduce(graph::Reduce::Kind::sum, factor.axes_of(dropped), /*keep_axes=*/false),
      those(factor.labels, [&](char label) { return has(needed, label); })};
}

// Each label is in both, or is needed afterwards.
Factor contract(const Factor& a, const Factor& b, const Letters& needed) {
  const Letters shared = those(a.labels, [&](char label) { return has(b.labels, label); });
  const Letters stack = those(shared, [&](char label) { return has(needed, label); });
  const Letters depth = those(shared, [&](char label) { return !has(needed, label); });
  const auto is_own = [&](char label) { return !has(shared, label); };
  const Letters rows = those(a.labels, is_own);
  const Letters columns = those(b.labels, is_own);
  Term product = a.as_matrices(stack, rows, depth)
                     .apply(graph::MatMul{}, {b.as_matrices(stack, depth, columns)});
  if (rows.size() != 1 || columns.size() != 1) {
    product = product.reshaped(
        {product.sizes(axis_range(0, std::ssize(stack))), a.sizes_of(rows), b.sizes_of(columns)});
  }
  return {product, stack + rows + columns};
}

// Without an arrow, the result has the ellipsis, then the letters that come once, in order.
Letters result_labels(const std::string& equation, const Letters& all) {
  const auto in_ellipsis = [](unsigned char label) { return std::isdigit(label) != 0; };
  const Letters digits = those(all, in_ellipsis);
  const int64_t broadcast = digits.empty() ? 0 : std::ranges::max(digits) - '0' + 1;
  const size_t arrow = equation.find("->");
  if (arrow == std::string::npos) {
    Letters once = those(all, [&](char label) {
      return !in_ellipsis(label) && std::ranges::count(all, label) == 1;
    });
    std::ranges::sort(once);
    return ellipsis_labels(broadcast) + once;
  }
  const std::string text = equation.substr(arrow + 2);
  const bool has_dots = text.find(kEllipsis) != std::string::npos;
  const Letters labels =
      parse(text, std::ssize(text) + (has_dots ? broadcast - std::ssize(kEllipsis) : 0));
  for (const char label : labels) {
    require(has(all, label) && std::ranges::count(labels, label) == 1,
            "'{}' must come once in the result, and be in an operand", label);
  }
  return labels;
}

void einsum(Node& node) {
  auto equation = node.required<std::string>("equation");
  std::erase(equation, ' ');
  std::vector<Factor> factors;
  Letters all;
  std::istringstream operands(equation.substr(0, equation.find("->")) + ',');
  for (std::string text; std::getline(operands, text, ',');) {
    const Term term = node.term(factors.size());
    const Letters labels = parse(text, term.rank());
    all += labels;
    factors.push_back(without_repeats({term, labels}));
  }
  const Letters wanted = result_labels(equation, all);

  Factor result = factors.front();
  for (size_t i = 1; i < factors.size(); ++i) {
    Letters needed = wanted;
    for (size_t later = i + 1; later < factors.size(); ++later) needed += factors[later].labels;
    result = contract(keeping(result, needed + factors[i].labels),
                      keeping(factors[i], needed + result.labels), needed);
  }
  node.produce(keeping(result, wanted).in_order(wanted));
}

}  // namespace

Lowerings einsum_lowerings() {
  return {
      {"Einsum", einsum},
  };
}

}  // namespace inlay::onnx
