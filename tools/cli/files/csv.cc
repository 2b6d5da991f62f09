#include "tools/cli/files/csv.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "tools/cli/files/errors.h"

namespace inlay::cli {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Removes the next field from `text`. A quote opens only at a field's start, so 5" is plain text.
std::string_view take_field(std::string_view& text, char separator, int64_t line) {
  size_t end =
      text.find_first_not_of(' ', text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  while (end < text.size() && text[end] == '"') {  // A doubled quote closes, then opens again.
    end = text.find('"', end + 1);
    if (end == std::string_view::npos) refuse("line {}: a quote is never closed", line);
    ++end;
  }
  const std::string_view field =
      text.substr(0, text.find_first_of(std::string{separator, '\r', '\n'}, end));
  text.remove_prefix(field.size());
  return field;
}

}  // namespace

std::vector<CsvRow> parse_csv(std::string_view text, char separator) {
  std::vector<CsvRow> rows;
  for (int64_t line = 1; !text.empty(); ++line) {
    CsvRow& row = rows.emplace_back(line);
    for (;; text.remove_prefix(1)) {
      line += std::ranges::count(row.fields.emplace_back(take_field(text, separator, line)), '\n');
      if (!text.starts_with(separator)) break;
    }
    row.ending = text.substr(0, text.starts_with("\r\n") ? 2 : 1);
    text.remove_prefix(row.ending.size());
  }
  return rows;
}

std::string format_csv(const std::vector<CsvRow>& rows, char separator) {
  std::string text;
  for (const CsvRow& row : rows) {
    text += fmt::format("{}{}", fmt::join(row.fields, {&separator, 1}), row.ending);
  }
  return text;
}

std::string_view bare(std::string_view field) {
  constexpr std::string_view kWrapping = " \t\"";
  if (field.starts_with(kByteOrderMark)) field.remove_prefix(kByteOrderMark.size());
  field.remove_prefix(std::min(field.find_first_not_of(kWrapping), field.size()));
  return field.substr(0, field.find_last_not_of(kWrapping) + 1);
}

}  // namespace inlay::cli
