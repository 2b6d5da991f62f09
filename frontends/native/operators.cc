#include "frontends/native/operators.h"

#include <array>
#include <bit>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/fail.h"
#include "frontends/native/codec.h"
#include "frontends/native/reflection.h"

namespace inlay::native {
namespace {

using flatbuffers::FlatBufferBuilder;

// An attribute is a number, a flag, an enum, or a list of numbers.
template <class T>
concept Scalar = std::is_scalar_v<T>;

template <class T>
using Stored = std::conditional_t<std::is_enum_v<T> || std::is_same_v<T, bool>, uint8_t, T>;

template <Scalar T>
Stored<T> default_of(const Field& field) {
  if constexpr (std::is_floating_point_v<T>) return static_cast<T>(field.default_real());
  return static_cast<Stored<T>>(field.default_integer());
}

// Unlike ==, it tells -0 from 0.
template <class T>
bool same_bits(T a, T b) {
  using Bits = std::array<std::byte, sizeof(T)>;
  return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
}

// An operator's entry in the schema's union.
class Member {
 public:
  explicit Member(std::string_view name) {
    const auto& members = *model_schema().enums()->LookupByKey("inlay.schema.Op")->values();
    for (const auto* member : members) {
      if (member->name()->string_view() == name) member_ = member;
    }
    if (member_ == nullptr) unsupported("the file format has no operator '{}'", name);
  }

  schema::Op type() const { return static_cast<schema::Op>(member_->value()); }

  const Field& field(const char* name) const {
    const auto* table = model_schema().objects()->Get(member_->union_type()->index());
    const Field* field = table->fields()->LookupByKey(name);
    if (field == nullptr) unsupported("the file format has no attribute '{}'", name);
    return *field;
  }

 private:
  const reflection::EnumVal* member_ = nullptr;
};

// A table is built in two rounds, because its lists must be complete before it is begun.
class TableWriter {
 public:
  TableWriter(Member member, FlatBufferBuilder& builder) : member_(member), builder_(builder) {}

  void add_list(const char* /*name*/, Scalar auto /*value*/) {}
  template <class T>
  void add_list(const char* name, const std::vector<T>& list) {
    if (!list.empty())
      lists_.emplace_back(&member_.field(name), builder_.CreateVector(list).Union());
  }

  void begin() {
    start_ = builder_.StartTable();
    for (const auto& [field, list] : lists_) builder_.AddOffset(field->offset(), list);
  }

  void add_scalar(const char* /*name*/, const auto& /*list*/) {}
  template <Scalar T>
  void add_scalar(const char* name, const T& value) {
    const Field& field = member_.field(name);
    const auto stored = static_cast<Stored<T>>(value);
    if (!same_bits(stored, default_of<T>(field))) builder_.AddElement(field.offset(), stored);
  }

  EncodedOp end() { return {member_.type(), builder_.EndTable(start_)}; }

 private:
  Member member_;
  FlatBufferBuilder& builder_;
  std::vector<std::pair<const Field*, flatbuffers::Offset<void>>> lists_;
  flatbuffers::uoffset_t start_ = 0;
};

template <Scalar T>
void read_attribute(const Table& table, const Field& field, T& value) {
  value = static_cast<T>(table.GetField(field.offset(), default_of<T>(field)));
}

template <class T>
void read_attribute(const Table& table, const Field& field, std::vector<T>& list) {
  list = to_vector(flatbuffers::GetFieldV<T>(table, field));
}

// The operator with this kName, as its default constructor makes it.
template <size_t kIndex = 0>
graph::Op op_named(std::string_view name) {
  if constexpr (kIndex == std::variant_size_v<graph::Op>) {
    fail(ErrorCode::invalid, "'{}' is not an operator", name);
  } else {
    using Candidate = std::variant_alternative_t<kIndex, graph::Op>;
    return name == Candidate::kName ? Candidate{} : op_named<kIndex + 1>(name);
  }
}

}  // namespace

EncodedOp encode_op(const graph::Op& op, FlatBufferBuilder& builder) {
  const auto write = [&]<class T>(const T& attributes) {
    TableWriter table(Member(T::kName), builder);
    T::fields(attributes, [&](auto name, const auto& value) { table.add_list(name, value); });
    table.begin();
    T::fields(attributes, [&](auto name, const auto& value) { table.add_scalar(name, value); });
    return table.end();
  };
  return std::visit(write, op);
}

graph::Op decode_op(const schema::Node& node) {
  const auto read = [&]<class T>(T& attributes) {
    const Member member(T::kName);
    T::fields(attributes, [&](const char* name, auto& value) {
      read_attribute(*static_cast<const Table*>(node.op()), member.field(name), value);
    });
  };
  graph::Op op = op_named(schema::EnumNameOp(node.op_type()));
  std::visit(read, op);
  return op;
}

}  // namespace inlay::native
