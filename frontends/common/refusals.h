// Everything in a model that Inlay lacks, gathered so that one message can list it all.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace inlay::frontends {

// Thrown on meeting a value that was never made, for a reason that is already among the refusals.
struct AlreadyRefused {};

class Refusals {
 public:
  // `place`, a node or an input, joins the others that were refused for the same `reason`.
  void add(const std::string& reason, const std::string& place = {});

  // Notes it if `work`, on the `kind` of thing at `place`, meets something unsupported. Any other
  // error ends the import.
  void attempt(std::string_view kind, const std::string& place, const std::function<void()>& work);

  // The error has a line for each reason.
  void throw_if_any() const;

 private:
  std::map<std::string, std::vector<std::string>> places_;
};

}  // namespace inlay::frontends
