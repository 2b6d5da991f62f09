// The JSON form: the FlatBuffer as text, with every constant inside it.

#include <flatbuffers/idl.h>

#include <span>
#include <string>

#include "base/fail.h"
#include "frontends/native/codec.h"
#include "frontends/native/json_printer.h"
#include "frontends/native/native.h"
#include "frontends/native/reflection.h"

namespace inlay::native {
namespace {

// The text passes through a FlatBuffer, which cannot reach 2 GiB.
constexpr size_t kMaxTextBytes = size_t{1} << 30;

void require_room(size_t text_bytes) {
  if (text_bytes <= kMaxTextBytes) return;
  unsupported("as JSON the model takes at least {} bytes, and the limit is {}; use a .inlay file",
              text_bytes, kMaxTextBytes);
}

size_t hex_digit_count(const graph::Graph& graph) {
  size_t count = 0;
  for (const graph::Value& value : graph.values()) {
    if (value.constant) count += 2 * value.constant->bytes().size();
  }
  return count;
}

// What the parser says, which begins "LINE: COLUMN: error: ", in this library's words.
[[noreturn]] void fail_to_parse(const std::string& complaint) {
  constexpr std::string_view kMark = "error: ";
  fail(ErrorCode::invalid, "line {}: {}", complaint.substr(0, complaint.find(':')),
       complaint.substr(complaint.find(kMark) + kMark.size()));
}

}  // namespace

graph::Graph read_json(const Bytes& bytes) {
  require_room(bytes.size());
  flatbuffers::IDLOptions options;
  options.size_prefixed = true;
  options.force_defaults = true;  // Otherwise -0 is dropped, as equal to a default of 0.
  options.no_warnings = true;
  flatbuffers::Parser parser(options);
  parser.Deserialize(&model_schema());

  const std::string text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (!parser.ParseJson(text.c_str())) fail_to_parse(parser.error_);
  return decode({parser.builder_.GetBufferPointer(), parser.builder_.GetSize()}, Bytes());
}

void write_json(const graph::Graph& graph, OutputFile& file) {
  require_room(hex_digit_count(graph));
  const flatbuffers::DetachedBuffer buffer = encode(graph, Weights::as_hex).buffer;
  const std::string text =
      print_json(*flatbuffers::GetAnySizePrefixedRoot(buffer.data()), *model_schema().root_table());
  require_room(text.size());
  file.write(std::as_bytes(std::span(text)));
}

}  // namespace inlay::native
