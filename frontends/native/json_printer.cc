#include "frontends/native/json_printer.h"

#include <flatbuffers/util.h>

#include <cmath>
#include <string_view>
#include <utility>

#include "base/fail.h"

namespace inlay::native {
namespace {

// The model, its graph, the graph's lists and their tables have a line for each entry. Anything
// deeper, such as a shape or an operator's attributes, takes one line.
constexpr size_t kExpandedLevels = 4;

// Many JSON tools hold numbers as doubles. Larger integers are quoted, so that they pass unharmed.
constexpr int64_t kMaxExactInteger = int64_t{1} << 53;

std::string spell(int64_t number) {
  const bool exact = -kMaxExactInteger <= number && number <= kMaxExactInteger;
  return exact ? fmt::to_string(number) : fmt::format("\"{}\"", number);
}

// The shortest text that reads back as the same float. As an integer, -0 would lose its sign.
std::string spell(float number) {
  if (!std::isfinite(number)) return fmt::format("\"{}\"", number);
  return number == 0 && std::signbit(number) ? "-0.0" : fmt::to_string(number);
}

class Printer {
 public:
  std::string finish() && { return std::move(text_ += '\n'); }

  void print_table(const Table& table, const reflection::Object& type) {
    std::vector<const Field*> fields = fields_of(type);
    // An enum is shown even at its default: "relu" and "f32" should not go without saying.
    std::erase_if(fields, [&](const Field* field) {
      return !table.CheckField(field->offset()) && (!is_enum(*field) || field->optional());
    });
    print_entries("{}", fields.size(), [&](size_t i) {
      print_string(*fields[i]->name());
      text_ += ": ";
      print_field(table, *fields[i]);
    });
  }

 private:
  void print_field(const Table& table, const Field& field) {
    const reflection::BaseType type = field.type()->base_type();
    if (is_enum(field)) {
      print_string(*enumerator(table, field)->name());
    } else if (type == reflection::Vector) {
      print_list(table, field);
    } else if (const reflection::Object* child_type = table_type(table, field)) {
      print_table(*flatbuffers::GetFieldT(table, field), *child_type);
    } else {
      print_value(type, table.GetAddressOf(field.offset()));
    }
  }

  void print_list(const Table& table, const Field& field) {
    if (const reflection::Object* child_type = table_type(table, field)) {
      const std::vector<const Table*> children = tables_in(table, field);
      print_entries("[]", children.size(),
                    [&](size_t i) { print_table(*children[i], *child_type); });
      return;
    }
    const flatbuffers::VectorOfAny& list = *flatbuffers::GetFieldAnyV(table, field);
    const reflection::BaseType type = field.type()->element();
    print_entries("[]", list.size(), [&](size_t i) {
      print_value(type, list.Data() + i * flatbuffers::GetTypeSize(type));
    });
  }

  void print_value(reflection::BaseType type, const uint8_t* stored) {
    if (type == reflection::String) {
      print_string(*flatbuffers::GetRoot<flatbuffers::String>(stored));
    } else if (type == reflection::Bool) {
      text_ += *stored != 0 ? "true" : "false";
    } else if (type == reflection::Float) {
      text_ += spell(flatbuffers::ReadScalar<float>(stored));
    } else {
      text_ += spell(flatbuffers::GetAnyValueI(type, stored));
    }
  }

  void print_string(const flatbuffers::String& string) {
    const bool is_text =
        flatbuffers::EscapeString(string.c_str(), string.size(), &text_,
                                  /*allow_non_utf8=*/false, /*natural_utf8=*/false);
    require(is_text, "the name {:?} is not UTF-8, so JSON cannot hold it", string.string_view());
  }

  void print_entries(std::string_view brackets, size_t count, const auto& print_entry) {
    const bool expanded = count > 0 && level_ < kExpandedLevels;
    text_ += brackets.front();
    ++level_;
    for (size_t i = 0; i < count; ++i) {
      if (i > 0) text_ += expanded ? "," : ", ";
      if (expanded) start_line();
      print_entry(i);
    }
    --level_;
    if (expanded) start_line();
    text_ += brackets.back();
  }

  void start_line() { text_.append("\n").append(2 * level_, ' '); }

  std::string text_;
  size_t level_ = 0;
};

}  // namespace

std::string print_json(const Table& root, const reflection::Object& type) {
  Printer printer;
  printer.print_table(root, type);
  return std::move(printer).finish();
}

}  // namespace inlay::native
