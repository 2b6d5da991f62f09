// Weights from a safetensors file: the length of a header in eight bytes; the header, a JSON object
// with each tensor's type, shape and range of bytes; then those bytes. The file is not trusted.

#include <algorithm>
#include <array>
#include <cstring>
#include <nlohmann/json.hpp>
#include <string_view>

#include "base/fail.h"
#include "frontends/dsl/weights/source.h"
#include "inlay/weights.h"

namespace inlay {
namespace {

using Json = nlohmann::json;

// The format's own limit, which bounds the memory that parsing can take.
constexpr uint64_t kMaxHeaderBytes = 100'000'000;

struct TypeCode {
  DType dtype;
  std::string_view code;
};

constexpr auto kTypeCodes = std::to_array<TypeCode>({{DType::f32, "F32"},
                                                     {DType::f16, "F16"},
                                                     {DType::bf16, "BF16"},
                                                     {DType::f64, "F64"},
                                                     {DType::i8, "I8"},
                                                     {DType::u8, "U8"},
                                                     {DType::i16, "I16"},
                                                     {DType::i32, "I32"},
                                                     {DType::i64, "I64"},
                                                     {DType::boolean, "BOOL"}});

struct Entry {
  std::string code;
  std::optional<graph::Constant> constant;  // Unless Inlay lacks the type.
};

Sizes sizes_at(const Json& description, const char* key) {
  const auto list = description.find(key);
  require(list != description.end() && list->is_array() &&
              std::ranges::all_of(*list, &Json::is_number_unsigned),
          "its '{}' is not a list of sizes", key);
  return list->get<Sizes>();
}

Entry read_entry(const Json& description, const Bytes& data) {
  const auto code = description.find("dtype");
  require(code != description.end() && code->is_string(), "it has no 'dtype'");
  const Sizes sizes = sizes_at(description, "shape");
  const Sizes range = sizes_at(description, "data_offsets");
  require(range.size() == 2 && range[0] >= 0 && range[0] <= range[1],
          "its 'data_offsets' are not a range");
  const Bytes bytes = data.slice(range[0], range[1] - range[0]);

  Entry entry = {code->get<std::string>()};
  const auto* type = std::ranges::find(kTypeCodes, entry.code, &TypeCode::code);
  if (type != kTypeCodes.end()) entry.constant.emplace(type->dtype, sizes, bytes);
  return entry;
}

std::map<std::string, Entry> read_entries(const Bytes& file) {
  uint64_t length = 0;
  require(file.size() >= sizeof length, "this is not a safetensors file: it has only {} bytes",
          file.size());
  std::memcpy(&length, file.data(), sizeof length);
  require(length <= std::min(kMaxHeaderBytes, file.size() - sizeof length),
          "this is not a safetensors file, or it is truncated: it has {} bytes, and claims a "
          "header of {}",
          file.size(), length);

  const auto* text = reinterpret_cast<const char*>(file.data()) + sizeof length;
  const Json header = Json::parse(text, text + length, nullptr, /*allow_exceptions=*/false);
  require(header.is_object(), "the header is damaged: it is not a JSON object");

  const uint64_t start = sizeof length + length;
  const Bytes data = file.slice(start, file.size() - start);
  std::map<std::string, Entry> entries;
  for (const auto& item : header.items()) {
    if (item.key() == "__metadata__") continue;
    entries[item.key()] = in_context(fmt::format("tensor '{}'", item.key()),
                                     [&] { return read_entry(item.value(), data); });
  }
  return entries;
}

class Safetensors : public dsl::WeightSource {
 public:
  Safetensors(std::string path, const Bytes& file)
      : path_(std::move(path)), entries_(in_context(path_, [&] { return read_entries(file); })) {}

  std::string origin() const override { return path_; }
  std::vector<std::string> names() const override { return dsl::names_in(entries_); }

  std::optional<graph::Constant> find(const dsl::Wanted& wanted) const override {
    const auto entry = entries_.find(wanted.name);
    if (entry == entries_.end()) return std::nullopt;
    if (!entry->second.constant) {
      unsupported("'{}' in {} has the type {}, which Inlay lacks; save it as F32 or F16",
                  wanted.name, path_, entry->second.code);
    }
    return entry->second.constant;
  }

 private:
  std::string path_;
  std::map<std::string, Entry> entries_;
};

}  // namespace

Weights safetensors(const std::filesystem::path& path) {
  return std::make_shared<Safetensors>(path.string(), Bytes::map(path));
}

}  // namespace inlay
