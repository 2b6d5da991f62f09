// The one exception type that Inlay throws. The library never aborts and never prints.

#pragma once

#include <stdexcept>
#include <string>

namespace inlay {

// What went wrong, broadly. The values are the command line's exit codes.
enum class ErrorCode {
  system = 1,       // The device or the operating system failed.
  invalid = 2,      // A bad argument, or a missing or damaged file.
  unsupported = 3,  // A valid model that uses something Inlay lacks.
  over_budget = 4,  // No plan fits PlanOptions::max_memory.
  mismatch = 5,     // Two results that should agree do not.
  cancelled = 6,    // The caller stopped a run.
};

// `what()` names the node or file, the offending numbers and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace inlay
