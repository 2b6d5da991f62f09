#include "ops/opencl/parts.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

namespace inlay::ops::opencl {
namespace {

using Names = std::set<std::string_view>;

bool is_in_name(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

std::string_view first_name(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_in_name)};
}

std::string_view last_name(std::string_view text) {
  return {std::ranges::find_if_not(text.rbegin(), text.rend(), is_in_name).base(), text.end()};
}

void note_names(std::string_view line, Names& macros, Names& declared) {
  constexpr std::string_view kDefine = "#define ";
  if (line.starts_with(kDefine)) {
    macros.insert(first_name(line.substr(kDefine.size())));
  } else if (line.starts_with("INLINE ")) {
    declared.insert(last_name(line.substr(0, line.find('('))));
  } else if ((line.starts_with("typedef ") || line.starts_with("} ")) && line.ends_with(';')) {
    declared.insert(last_name(line.substr(0, line.size() - 1)));
  }
}

std::string expanded_once(std::string_view file, Names& seen) {
  static const std::map<std::string_view, std::string_view> files = {
#include "ops/opencl/kernels.inc"
  };
  if (!seen.insert(file).second) return "";
  constexpr std::string_view kInclude = "#include \"";
  std::string text;
  std::string_view rest = files.at(file);
  for (size_t at = rest.find(kInclude); at != std::string_view::npos; at = rest.find(kInclude)) {
    const size_t begin = at + kInclude.size();
    const size_t end = rest.find('"', begin);
    text.append(rest.substr(0, at)).append(expanded_once(rest.substr(begin, end - begin), seen));
    rest.remove_prefix(end + 1);
  }
  return text.append(rest);
}

}  // namespace

std::string expanded(std::string_view file) {
  Names seen;
  return expanded_once(file, seen);
}

std::string enclosed(const std::string& text, std::string_view suffix) {
  Names macros = {"PART"};
  Names declared;
  for (std::string_view rest = text; !rest.empty();) {
    const size_t length = std::min(rest.find('\n'), rest.size() - 1);
    note_names(rest.substr(0, length), macros, declared);
    rest.remove_prefix(length + 1);
  }

  std::string result = definition("PART", suffix);
  for (const std::string_view name : declared) {
    result += definition(name, fmt::format("{}{}", name, suffix));
  }
  result += text;
  macros.merge(declared);
  for (const std::string_view name : macros) result += fmt::format("#undef {}\n", name);
  return result;
}

}  // namespace inlay::ops::opencl
