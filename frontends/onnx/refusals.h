// Everything in a model that Inlay lacks, gathered so that one message can list it all.

#pragma once

#include <map>
#include <string>
#include <vector>

namespace inlay::onnx {

class Refusals {
 public:
  // `place`, a node or an input, joins the others that were refused for the same `reason`.
  void add(const std::string& reason, const std::string& place = {});

  // The error has a line for each reason.
  void throw_if_any() const;

 private:
  std::map<std::string, std::vector<std::string>> places_;
};

}  // namespace inlay::onnx
