#include "tools/cli/arguments.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <system_error>

#include "tools/cli/files/errors.h"

namespace inlay::cli {
namespace {

std::string list_names(std::span<const TensorInfo> tensors) {
  std::string names;
  for (const TensorInfo& tensor : tensors) {
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", tensor.name);
  }
  return tensors.empty() ? "none" : names;
}

// The numbers between `separator`s, or an empty list if any part is something else.
template <class Number>
std::vector<Number> split_numbers(std::string_view text, char separator) {
  std::vector<Number> numbers;
  for (const char* next = text.begin();; ++next) {
    const auto [end, error] = std::from_chars(next, text.end(), numbers.emplace_back());
    if (error != std::errc() || !std::isfinite(numbers.back())) return {};
    if (end == text.end()) return numbers;
    if (*end != separator) return {};
    next = end;
  }
}

struct Unit {
  std::string_view name;
  double bytes = 1;
};

constexpr auto kUnits = std::to_array<Unit>({{""},
                                             {"b"},
                                             {"kib", 0x1p10},
                                             {"mib", 0x1p20},
                                             {"gib", 0x1p30},
                                             {"kb", 1e3},
                                             {"mb", 1e6},
                                             {"gb", 1e9}});

}  // namespace

const TensorInfo* find_named(std::string_view argument, std::span<const TensorInfo> tensors) {
  const TensorInfo* found = nullptr;
  for (const TensorInfo& tensor : tensors) {
    if (!argument.starts_with(tensor.name + '=')) continue;
    if (found == nullptr || tensor.name.size() > found->name.size()) found = &tensor;
  }
  return found;
}

std::optional<std::string> stray_name(const std::string& argument) {
  const size_t equals = argument.find('=');
  const std::filesystem::path path = argument;
  std::error_code ignored;
  const bool is_path = exists(path, ignored) || exists(path.parent_path(), ignored);
  if (equals == std::string::npos || is_path) return std::nullopt;
  return argument.substr(0, equals);
}

Bindings bind_arguments(std::span<const std::string> arguments, std::span<const TensorInfo> tensors,
                        std::string_view role) {
  Bindings bindings(tensors.size());
  std::vector<std::string> unnamed;
  for (const std::string& argument : arguments) {
    if (const TensorInfo* tensor = find_named(argument, tensors)) {
      std::optional<std::string>& binding = bindings[tensor - tensors.data()];
      if (binding) refuse("{} '{}' is given twice", role, tensor->name);
      binding = argument.substr(tensor->name.size() + 1);
    } else if (const std::optional<std::string> name = stray_name(argument)) {
      const bool like_a_file = std::filesystem::path(argument).has_extension();
      refuse("the model has no {} '{}'; it has {}{}", role, *name, list_names(tensors),
             like_a_file ? ". If the '=' is part of a path, start the path with ./" : "");
    } else {
      unnamed.push_back(argument);
    }
  }
  for (std::string& value : unnamed) {
    const auto vacant = std::ranges::find_if(bindings, [](const auto& bound) { return !bound; });
    if (vacant == bindings.end()) {
      refuse("no {} is left for '{}'; the model has {}", role, value, list_names(tensors));
    }
    *vacant = std::move(value);
  }
  return bindings;
}

Sizes parse_sizes(std::string_view text) {
  if (text == "scalar") return {};
  Sizes sizes = split_numbers<int64_t>(text, 'x');
  if (sizes.empty() || std::ranges::min(sizes) < 0) {
    refuse("'{}' is not a shape; write it as in 1x3x640x640", text);
  }
  return sizes;
}

int parse_count(std::string_view option, std::string_view text, int least) {
  const std::vector<int> parts = split_numbers<int>(text, ',');
  if (parts.size() != 1 || parts[0] < least) {
    refuse("{} takes a whole number of at least {}, not '{}'", option, least, text);
  }
  return parts[0];
}

int64_t parse_bytes(std::string_view option, std::string_view text) {
  double amount = 0;
  const char* rest = std::from_chars(text.begin(), text.end(), amount).ptr;
  std::string name;
  for (const unsigned char letter : std::string_view(rest, text.end())) {
    if (letter != ' ') name += static_cast<char>(std::tolower(letter));
  }
  const auto* unit = std::ranges::find(kUnits, name, &Unit::name);
  const double bytes = unit == kUnits.end() ? 0 : std::round(amount * unit->bytes);
  if (std::isnan(bytes) || bytes < 1 || bytes >= 0x1p63) {
    refuse("{} takes a size such as 256MiB, 1.5GB or 65536 (bytes), not '{}'", option, text);
  }
  return static_cast<int64_t>(bytes);
}

double parse_number(std::string_view text) {
  const std::vector<double> parts = split_numbers<double>(text, '/');
  if (parts.size() == 1) return parts[0];
  if (parts.size() == 2 && parts[1] != 0) return parts[0] / parts[1];
  refuse("'{}' is not a number; write it as in 0.5 or 1/255", text);
}

std::vector<double> parse_numbers(std::string_view text) {
  std::vector<double> numbers = split_numbers<double>(text, ',');
  if (numbers.empty()) refuse("'{}' is not a list of numbers; write it as in 0.5,0.4,0.3", text);
  return numbers;
}

std::pair<std::string, std::string> parse_method(std::string_view text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string_view::npos) {
    refuse("'{}' is not NODE_OR_OPERATOR=METHOD, as in deconv=direct", text);
  }
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

}  // namespace inlay::cli
