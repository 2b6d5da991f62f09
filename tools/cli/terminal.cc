#include "tools/cli/terminal.h"

#include <algorithm>
#include <utility>

namespace inlay::cli {

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    shown += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return shown + printable(text);
}

Table::Table(std::vector<Align> columns) : columns_(std::move(columns)), widths_(columns_.size()) {}

void Table::add_row(std::vector<std::string> cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = printable(cells[i]);
    widths_.at(i) = std::max(widths_.at(i), tools::count_characters(cells[i]));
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
      const std::string padding(widths_[i] - tools::count_characters(cell), ' ');
      row += (columns_[i] == Align::left ? cell + padding : padding + cell) + "  ";
    }
    row += line.note;
    text += row.substr(0, row.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace inlay::cli
