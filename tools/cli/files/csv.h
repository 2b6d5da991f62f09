// Tables as spreadsheets and scripts save them. What is read can be written back unchanged.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace inlay::cli {

struct CsvRow {
  int64_t line = 0;                 // Where it starts, counting from 1.
  std::vector<std::string> fields;  // As written, with their quotes and spaces.
  std::string ending;               // The line break after it, if there is one.
};

// Separators and line breaks between quotes belong to the field. Throws if a quote is left open.
std::vector<CsvRow> parse_csv(std::string_view text, char separator);

std::string format_csv(const std::vector<CsvRow>& rows, char separator);

// A name or a number, without the spaces, quotes or byte order mark around it.
std::string_view bare(std::string_view field);

}  // namespace inlay::cli
