// Picks a method for a node: the cheapest that applies, counting the copies that its layouts would
// need, unless the user has named one. It keeps the losers, and why they lost. A back end is asked
// only when none before it has a method that applies.

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "graph/passes/passes.h"
#include "inlay/plan_report.h"
#include "ops/method.h"
#include "runtime/planner/machine.h"

namespace inlay::runtime {

struct Choice {
  std::string method;
  std::string backend;
  ops::Memory memory;
  ops::Proposal proposal;
  std::vector<RejectedMethod> rejected;
};

// How hard a plan is pressed for memory.
struct Thrift {
  double price = 0;  // These two are as in ops::Request.
  bool in_bands = false;
  bool seeks_leaner = false;  // Whether next_price() will be asked for.
};

class Chooser {
 public:
  // `forced` is PlanOptions::methods, which overrides Node::method.
  Chooser(const Machine& machine, std::map<std::string, std::string> forced, Thrift thrift);

  bool in_bands() const { return thrift_.in_bands; }

  // The chains, joined into blocks where that is faster.
  std::vector<graph::Chain> with_blocks(const graph::Graph& graph,
                                        const std::vector<graph::Chain>& chains);

  // The choice may cover only the start of the request's chain.
  Choice choose(ops::Request request);

  // Throws if a forced method's key has matched no node, which is usually a typing slip.
  void check_all_forced_were_used() const;

  // The least price at which one of the choices so far would have gone to a leaner method.
  std::optional<double> next_price() const { return next_price_; }

 private:
  const std::string* forced_method(const graph::Node& node);
  void note_price(std::optional<double> price);
  std::optional<double> estimate(const ops::Request& request);

  const Machine& machine_;
  std::map<std::string, std::string> forced_;
  std::set<std::string> used_;
  std::map<const graph::Node*, double> cycles_alone_;  // Of the layers that blocks could take.
  Thrift thrift_;
  std::optional<double> next_price_;
};

}  // namespace inlay::runtime
