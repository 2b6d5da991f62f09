#include "tools/cli/files/buffer_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>
#include <utility>

#include "tools/cli/files/errors.h"

namespace inlay::cli {
namespace {

constexpr std::string_view kSeparators = ",;\t";

std::vector<std::string> names_in(const CsvRow& row) {
  std::vector<std::string> names;
  for (const std::string& field : row.fields) {
    std::string& name = names.emplace_back();
    for (const unsigned char letter : bare(field)) name += static_cast<char>(std::tolower(letter));
  }
  return names;
}

// How many fields there are, but for blank ones at the end.
size_t filled_width(const CsvRow& row) {
  size_t width = row.fields.size();
  while (width > 0 && bare(row.fields[width - 1]).empty()) --width;
  return width;
}

template <class Work>
void about_row(const CsvRow& row, const Work& work) {
  about_file(fmt::format("line {}", row.line), work);
}

}  // namespace

BufferTable::BufferTable(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    refuse("this is not UTF-8 text; save it as CSV in UTF-8");
  }
  if (std::ranges::none_of(kSeparators, [&](char mark) { return find_header(text, mark); })) {
    refuse("no line names the columns; start with a line such as id,lower,upper,size");
  }
  read_buffers();
}

// The header is the first row with a field that names one of the columns.
bool BufferTable::find_header(std::string_view text, char separator) {
  separator_ = separator;
  rows_ = parse_csv(text, separator);
  for (header_ = 0; header_ < rows_.size(); ++header_) {
    names_ = names_in(rows_[header_]);
    if (find_column("lower") || find_column("upper") || find_column("size")) return true;
  }
  return false;
}

std::optional<size_t> BufferTable::find_column(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  if (found == names_.end()) return {};
  if (std::ranges::count(names_, name) > 1) {
    refuse("line {}: two columns are named '{}'", rows_[header_].line, name);
  }
  return found - names_.begin();
}

size_t BufferTable::column(std::string_view name) const {
  const std::optional<size_t> found = find_column(name);
  if (!found) {
    refuse("line {}: the column '{}' is missing; there are '{}'", rows_[header_].line, name,
           fmt::join(names_, "', '"));
  }
  return *found;
}

int64_t BufferTable::number(const CsvRow& row, size_t column) const {
  const std::string_view text = bare(row.fields[column]);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  // Scripts write 1024.0, and spreadsheets 1024.00. But 1.000 may be a thousand.
  const std::string_view rest(end, text.end());
  if (error != std::errc() || !(rest.empty() || rest == ".0" || rest == ".00")) {
    refuse("{} is '{}'; write a whole number below 2^63 in plain digits, as in 65536",
           names_[column], text);
  }
  return value;
}

void BufferTable::read_buffers() {
  const size_t lower = column("lower");
  const size_t upper = column("upper");
  const size_t size = column("size");
  const size_t width = filled_width(rows_[header_]);
  int64_t grain = 0;
  for (size_t i = header_ + 1; i < rows_.size(); ++i) {
    const CsvRow& row = rows_[i];
    if (filled_width(row) == 0) continue;
    about_row(row, [&] {
      if (row.fields.size() < width || filled_width(row) > names_.size()) {
        refuse("there are {} fields, but the header has {}", row.fields.size(), names_.size());
      }
      problem_.add({number(row, size), number(row, lower), number(row, upper)});
      grain = std::gcd(grain, number(row, size));
    });
    buffer_rows_.push_back(i);
  }
  check_alignments(grain);
}

// Offsets are multiples of `grain`, which divides every size. They meet no other alignment.
void BufferTable::check_alignments(int64_t grain) const {
  const std::optional<size_t> column = find_column("alignment");
  if (!column) return;
  for (const size_t i : buffer_rows_) {
    about_row(rows_[i], [&] {
      const int64_t alignment = number(rows_[i], *column);
      if (alignment > 1 && grain % alignment != 0) {
        refuse("an alignment of {} must divide every buffer's size; round the sizes up", alignment);
      }
    });
  }
}

std::string BufferTable::with_offsets(std::span<const int64_t> offsets) const {
  std::vector<CsvRow> rows = rows_;
  const size_t column = find_column("offset").value_or(names_.size());
  const auto set = [&](CsvRow& row, std::string text) {
    row.fields.resize(std::max(names_.size(), column + 1));
    row.fields[column] = std::move(text);
  };
  if (column == names_.size()) set(rows[header_], "offset");
  for (size_t i = 0; i < offsets.size(); ++i) {
    set(rows[buffer_rows_[i]], std::to_string(offsets[i]));
  }
  return format_csv(rows, separator_);
}

}  // namespace inlay::cli
