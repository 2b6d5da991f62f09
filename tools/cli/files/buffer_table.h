// The CSV file of `inlay pack`: a row for each buffer, with the columns lower, upper and size.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "inlay/packing.h"
#include "tools/cli/files/csv.h"

namespace inlay::cli {

// Its errors name the line, and leave naming the file to the caller.
class BufferTable {
 public:
  explicit BufferTable(std::string_view text);

  const PackingProblem& problem() const { return problem_; }

  // The text as it was, with the column `offset` added or replaced.
  std::string with_offsets(std::span<const int64_t> offsets) const;

 private:
  bool find_header(std::string_view text, char separator);
  std::optional<size_t> find_column(std::string_view name) const;
  size_t column(std::string_view name) const;
  int64_t number(const CsvRow& row, size_t column) const;
  void read_buffers();
  void check_alignments(int64_t grain) const;

  char separator_ = ',';
  std::vector<CsvRow> rows_;
  size_t header_ = 0;                // An index into `rows_`. Titles may come before it.
  std::vector<std::string> names_;   // Of the columns, in lower case.
  std::vector<size_t> buffer_rows_;  // Those after the header that are not blank.
  PackingProblem problem_;
};

}  // namespace inlay::cli
