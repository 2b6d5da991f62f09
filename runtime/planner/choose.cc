#include "runtime/planner/choose.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "ops/fallback.h"
#include "runtime/planner/blocks.h"

namespace inlay::runtime {
namespace {

// No saving in time is worth a byte at this price.
constexpr double kAnyPrice = 1e15;

struct Candidate {
  const ops::Method* method;
  ops::Memory memory;
  ops::Answer answer;
  double cycles = 0;
  int64_t bytes = 0;

  bool applies() const { return std::holds_alternative<ops::Proposal>(answer); }
};

using Candidates = std::vector<Candidate>;

Candidates::iterator cheapest(Candidates& candidates, double price) {
  return std::ranges::min_element(candidates, {}, [&](const Candidate& candidate) {
    return std::pair(!candidate.applies(),
                     candidate.cycles + price * static_cast<double>(candidate.bytes));
  });
}

// A price at which the loser would have won.
std::optional<double> winning_price(const Candidate& loser, const Candidate& winner) {
  if (!loser.applies() || loser.bytes >= winner.bytes) return std::nullopt;
  return (loser.cycles - winner.cycles + 1) / static_cast<double>(winner.bytes - loser.bytes);
}

Candidates::iterator named(Candidates& candidates, const std::string& name,
                           const graph::Node& node) {
  std::vector<std::string_view> names;
  for (const Candidate& candidate : candidates) names.push_back(candidate.method->name);
  const auto found = candidates.begin() + (std::ranges::find(names, name) - names.begin());
  require(found != candidates.end(), "node '{}': {} has no method '{}' here; it has {}", node.name,
          graph::name_of(node.op), name, fmt::join(names, ", "));
  if (const auto* decline = std::get_if<ops::Decline>(&found->answer)) {
    fail(ErrorCode::invalid, "node '{}': method '{}' cannot apply: {}", node.name, name,
         decline->reason);
  }
  return found;
}

std::string why_slower(double cycles, const Candidate& winner) {
  return fmt::format("estimated at {:.2f}x the time of {}", cycles / winner.cycles,
                     winner.method->name);
}

std::string why_it_lost(const Candidate& loser, const Candidate& winner, bool forced) {
  if (const auto* decline = std::get_if<ops::Decline>(&loser.answer)) return decline->reason;
  if (forced) return fmt::format("{} was asked for", winner.method->name);
  if (loser.cycles < winner.cycles) {
    return fmt::format("it is faster than {}, but not by enough to pay for {} bytes more",
                       winner.method->name, loser.bytes - winner.bytes);
  }
  if (loser.cycles == winner.cycles) {
    return fmt::format("here it would do the same work as {}", winner.method->name);
  }
  return why_slower(loser.cycles, winner);
}

double total_cycles(const ops::Backend& backend, const ops::Request& request,
                    const ops::Proposal& proposal) {
  const auto copy = [&](graph::ValueId value, const ops::Order& from, const ops::Order& to) {
    return backend.copy(request.graph.value(value).type, from, to, 1).cycles;
  };
  const auto relayout = [&](graph::ValueId value, const ops::Order& from, const ops::Order& to) {
    return ops::same_layout(request.graph.sizes(value), from, to) ? 0 : copy(value, from, to);
  };

  double cycles = proposal.cycles;
  for (const ops::Operand& input : proposal.inputs) {
    if (input.value == graph::kAbsent || request.graph.constant(input.value) != nullptr) continue;
    cycles += relayout(input.value, request.orders[input.value], input.order);
  }
  const graph::ValueId result = request.chain.back()->output;
  const ops::Order& order = proposal.output_order;
  if (proposal.nodes < request.chain.size()) {
    cycles += copy(result, order, order);  // One more pass.
  }
  if (request.ends_in_output) cycles += relayout(result, order, ops::row_major(order.size()));
  return cycles;
}

Candidate candidate_of(const ops::Backend& backend, const ops::Method& method,
                       const ops::Request& request) {
  Candidate candidate = {&method, backend.memory, method.propose(request)};
  if (const auto* proposal = std::get_if<ops::Proposal>(&candidate.answer)) {
    candidate.cycles = total_cycles(backend, request, *proposal);
    candidate.bytes = proposal->weight_bytes() + proposal->scratch_bytes * request.threads;
  }
  return candidate;
}

[[noreturn]] void refuse_fallback(const graph::Node& node, const Choice& choice) {
  std::string reasons;
  for (const auto& [method, reason] : choice.rejected) {
    reasons += fmt::format("; {}: {}", method, reason);
  }
  unsupported("{} would run on the CPU, and fallback is forbidden{}", graph::describe(node),
              reasons.empty() ? "; the device has no kernel for this operator" : reasons);
}

}  // namespace

Chooser::Chooser(const Machine& machine, std::map<std::string, std::string> forced, Thrift thrift)
    : machine_(machine), forced_(std::move(forced)), thrift_(thrift) {}

const std::string* Chooser::forced_method(const graph::Node& node) {
  // The reference back end has no methods to choose among, and so ignores the model's own wish.
  const bool wished = !node.method.empty() && !machine_.main().methods.empty();
  const std::string* method = wished ? &node.method : nullptr;
  for (const std::string& key : {std::string(graph::name_of(node.op)), node.name}) {
    if (const auto entry = forced_.find(key); entry != forced_.end()) {
      used_.insert(key);
      method = &entry->second;
    }
  }
  return method;
}

void Chooser::note_price(std::optional<double> price) {
  if (price) next_price_ = std::min(next_price_.value_or(*price), *price);
}

void Chooser::check_all_forced_were_used() const {
  for (const auto& [key, method] : forced_) {
    require(used_.contains(key),
            "method '{}' was asked for '{}', but no node that takes a method has that name or "
            "operator; the plan lists them",
            method, key);
  }
}

// No block may take a node that is to have some other method.
std::optional<double> Chooser::estimate(const ops::Request& request) {
  std::optional<double> least;
  bool joins = false;
  for (const ops::Method& method : machine_.main().methods) {
    if (!method.serves(request.node().op) || (is_block(request.chain) && !method.takes_blocks))
      continue;
    if (std::ranges::any_of(request.chain, [&](const graph::Node* node) {
          const std::string* forced = forced_method(*node);
          return forced != nullptr && (*forced != method.name || !method.serves(node->op));
        })) {
      continue;
    }
    const ops::Answer answer = method.propose(request);
    const auto* proposal = std::get_if<ops::Proposal>(&answer);
    if (proposal == nullptr) continue;
    const double cycles = total_cycles(machine_.main(), request, *proposal);
    least = std::min(least.value_or(cycles), cycles);
    joins |= method.takes_blocks;
  }
  return joins ? least : std::nullopt;
}

std::vector<graph::Chain> Chooser::with_blocks(const graph::Graph& graph,
                                               const std::vector<graph::Chain>& chains) {
  const std::vector<ops::Method>& methods = machine_.main().methods;
  if (std::ranges::none_of(methods, &ops::Method::takes_blocks)) return chains;

  // Layouts are not known yet, but layers nearly always leave their channels last.
  std::vector<ops::Order> orders;
  for (const graph::Value& value : graph.values()) {
    const size_t rank = value.type.shape.size();
    orders.push_back(value.producer >= 0 && rank > 2 ? ops::channels_last(rank)
                                                     : ops::row_major(rank));
  }
  return join_blocks(graph, chains, [&](const graph::Chain& chain) -> std::optional<double> {
    const auto begins_block = [&](const ops::Method& method) {
      return method.takes_blocks && method.serves(chain.front()->op);
    };
    if (std::ranges::none_of(methods, begins_block)) return std::nullopt;
    const std::optional<double> cycles = estimate({.graph = graph,
                                                   .chain = chain,
                                                   .orders = orders,
                                                   .threads = machine_.threads,
                                                   .in_bands = thrift_.in_bands});
    if (cycles && !is_block(chain)) cycles_alone_[chain.front()] = *cycles;
    return cycles;
  });
}

Choice Chooser::choose(ops::Request request) {
  const graph::Node& node = request.node();
  const std::string* forced = forced_method(node);

  // A node with a method of its own cannot be fused into this one.
  const bool block = is_block(request.chain);
  const auto own_step =
      block ? request.chain.end()
            : std::find_if(request.chain.begin() + 1, request.chain.end(),
                           [&](const graph::Node* next) { return forced_method(*next); });
  request.ends_in_output &= own_step == request.chain.end();
  request.chain = {request.chain.begin(), own_step};

  request.byte_price = thrift_.price;
  request.in_bands = thrift_.in_bands;

  Candidates candidates;
  const auto ask = [&](const ops::Backend& backend, const ops::Method& method) {
    candidates.push_back(candidate_of(backend, method, request));
  };
  for (const ops::Backend& backend : machine_.backends) {
    for (const ops::Method& method : backend.methods) {
      if (method.serves(node.op) && (method.takes_blocks || !block)) ask(backend, method);
    }
    if (std::ranges::any_of(candidates, &Candidate::applies)) break;
  }

  // The reference takes part only when it has to.
  const ops::Method reference = ops::reference_method();
  const bool settled = std::ranges::any_of(candidates, [&](const Candidate& candidate) {
    return forced != nullptr ? candidate.method->name == *forced : candidate.applies();
  });
  if (!settled) ask(machine_.in(ops::Memory::host), reference);

  const auto winner =
      forced != nullptr ? named(candidates, *forced, node) : cheapest(candidates, thrift_.price);
  Choice choice = {std::string(winner->method->name), std::string(winner->method->backend),
                   winner->memory};
  for (const Candidate& loser : candidates) {
    if (&loser == &*winner) continue;
    choice.rejected.push_back(
        {std::string(loser.method->name), why_it_lost(loser, *winner, forced != nullptr)});
    if (forced == nullptr) note_price(winning_price(loser, *winner));
  }
  if (thrift_.seeks_leaner) {  // The method may have a leaner form of its own.
    request.byte_price = kAnyPrice;
    const Candidate leanest = candidate_of(machine_.in(winner->memory), *winner->method, request);
    note_price(winning_price(leanest, *winner));
  }
  if (block) {
    double apart = 0;
    for (const graph::Node* member : request.chain) apart += cycles_alone_[member];
    choice.rejected.push_back({"a step for each layer", why_slower(apart, *winner)});
  }
  if (choice.memory != machine_.main().memory && !machine_.allow_fallback) {
    refuse_fallback(node, choice);
  }
  choice.proposal = std::get<ops::Proposal>(std::move(winner->answer));
  if (forced != nullptr) {
    choice.proposal.reason.insert(0, "asked for: ");
  } else if (choice.backend != machine_.main().name) {
    choice.proposal.reason.insert(0, fmt::format("no {} method applies: ", machine_.main().name));
  }
  return choice;
}

}  // namespace inlay::runtime
