// The program's grammar: its commands, their options, and the help text.

#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tools/cli/commands.h"

namespace inlay::cli {

struct Outcome {
  std::string text;  // For standard output.
  std::optional<Error> failure;
};

// What the user asked for.
struct Invocation {
  Request request;
  bool json = false;
  bool verbose = false;

  std::function<Outcome(const Invocation&)> perform;
};

// Throws an Error for bad usage. A request for help is an invocation like any other.
Invocation parse_command_line(int argc, const char* const* argv);

}  // namespace inlay::cli
