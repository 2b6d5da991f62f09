#include "tools/cli/files/labels.h"

#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>

#include "tools/cli/files/errors.h"

namespace inlay::cli {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kSpace = " \t\r";

std::string_view trim(std::string_view line) {
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  line = line.substr(0, line.find_last_not_of(kSpace) + 1);
  return line.substr(line.empty() ? 0 : line.find_first_not_of(kSpace));
}

}  // namespace

std::vector<std::string> read_labels(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::vector<std::string> labels;
  for (std::string line; std::getline(file, line);) {
    if (line.find('\0') != std::string::npos) {
      refuse("{}: this is not UTF-8 text; if it is UTF-16, save it again as UTF-8", path.string());
    }
    labels.emplace_back(trim(line));
  }
  if (!file.eof()) refuse("{}: {}", path.string(), std::generic_category().message(errno));
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  return labels;
}

}  // namespace inlay::cli
