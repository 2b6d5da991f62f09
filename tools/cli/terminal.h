// Laying out text for a terminal.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/common/text.h"

namespace inlay::cli {

using tools::format_bytes;
using tools::printable;

// printable(), for text of several lines, which keeps its line breaks.
std::string printable_lines(std::string_view text);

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
