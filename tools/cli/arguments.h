// The small languages inside the options' values. The options themselves are in command_line.cc.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "inlay/types.h"

namespace inlay::cli {

// A value, or none, for each of a model's inputs or outputs, in the model's order.
using Bindings = std::vector<std::optional<std::string>>;

// Hands out arguments of the form [NAME=]VALUE. Those without a name go, in order, to the tensors
// that no other argument names. `role` is "input" or "output".
//
// Names and paths may both contain '='. An argument that starts with a tensor's name and '=' is
// named; any other with a '=' is a mistake, unless it is a path whose file or directory exists.
Bindings bind_arguments(std::span<const std::string> arguments, std::span<const TensorInfo> tensors,
                        std::string_view role);

// The tensor with the longest name that `argument` starts with, followed by '='. Or null.
const TensorInfo* find_named(std::string_view argument, std::span<const TensorInfo> tensors);

// What stands before the '=' of an argument that is not a path.
std::optional<std::string> stray_name(const std::string& argument);

// "1x3x640x640", or "scalar".
Sizes parse_sizes(std::string_view text);

// A whole number of at least `least`, as the value of `option`.
int parse_count(std::string_view option, std::string_view text, int least);

// "256MiB", "1.5GB" or "65536", as the value of `option`.
int64_t parse_bytes(std::string_view option, std::string_view text);

// "0.5", or "1/255".
double parse_number(std::string_view text);

// "0.485,0.456,0.406"
std::vector<double> parse_numbers(std::string_view text);

// "NODE_OR_OPERATOR=METHOD"
std::pair<std::string, std::string> parse_method(std::string_view text);

}  // namespace inlay::cli
