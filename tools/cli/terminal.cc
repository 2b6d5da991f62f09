#include "tools/cli/terminal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace inlay::cli {
namespace {

bool is_continuation(char byte) { return std::countl_one(static_cast<uint8_t>(byte)) == 1; }

// Terminal controls, the marks that reorder a line, and numbers that are not characters.
bool is_unprintable(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) {
    return first <= code && code <= last;
  };
  return code < 0x20 || within(0x7f, 0x9f) || within(0x202a, 0x202e) || within(0x2066, 0x2069) ||
         within(0xd800, 0xdfff) || code > 0x10ffff;
}

// The length in bytes of the character that `text` starts with, or 0 if it cannot be shown.
size_t printable_length(std::string_view text) {
  // By length, the first code that needs it. A longer spelling could smuggle a control character.
  constexpr std::array<char32_t, 5> kFirstCode = {0, 0, 0x80, 0x800, 0x10000};

  const auto lead = static_cast<uint8_t>(text.front());
  const size_t ones = std::countl_one(lead);
  const size_t length = std::max<size_t>(ones, 1);
  if (ones == 1 || length >= kFirstCode.size() || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> ones);
  for (const char byte : text.substr(1, length - 1)) {
    if (!is_continuation(byte)) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  return code < kFirstCode[length] || is_unprintable(code) ? 0 : length;
}

size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    shown += length > 0 ? std::string(text.substr(0, length))
                        : fmt::format("\\x{:02x}", static_cast<uint8_t>(text.front()));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    shown += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return shown + printable(text);
}

std::string format_bytes(int64_t bytes) {
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return fmt::format("{:.2f} {}", amount, kUnits[unit]);
}

Table::Table(std::vector<Align> columns) : columns_(std::move(columns)), widths_(columns_.size()) {}

void Table::add_row(std::vector<std::string> cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = printable(cells[i]);
    widths_.at(i) = std::max(widths_.at(i), count_characters(cells[i]));
  }
  lines_.push_back({.cells = std::move(cells)});
}

void Table::add_note(size_t column, std::string_view text) {
  lines_.push_back({.cells = std::vector<std::string>(column), .note = printable(text)});
}

std::string Table::to_string() const {
  std::string text;
  for (const Line& line : lines_) {
    std::string row = "  ";
    for (size_t i = 0; i < line.cells.size(); ++i) {
      const std::string& cell = line.cells[i];
      const std::string padding(widths_[i] - count_characters(cell), ' ');
      row += (columns_[i] == Align::left ? cell + padding : padding + cell) + "  ";
    }
    row += line.note;
    text += row.substr(0, row.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace inlay::cli
