// Laying out text for a terminal.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace inlay::cli {

// Names come from model files, and a terminal obeys the control characters in them. This spells
// those out, and any bytes that are not UTF-8, as in "\x1b".
std::string printable(std::string_view text);

// The same for text of several lines, which keeps its line breaks.
std::string printable_lines(std::string_view text);

// "512 B", "1.50 MiB"
std::string format_bytes(int64_t bytes);

enum class Align : uint8_t { left, right };

// Columns that are as wide as their widest cell. Cells are made printable.
class Table {
 public:
  explicit Table(std::vector<Align> columns);

  void add_row(std::vector<std::string> cells);

  // A line under the last row, which starts at `column` and has no part in the columns' widths.
  void add_note(size_t column, std::string_view text);

  std::string to_string() const;

 private:
  struct Line {
    std::vector<std::string> cells;
    std::string note;  // Follows the cells.
  };

  std::vector<Align> columns_;
  std::vector<size_t> widths_;
  std::vector<Line> lines_;
};

}  // namespace inlay::cli
