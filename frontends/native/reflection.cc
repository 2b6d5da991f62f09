#include "frontends/native/reflection.h"

#include <string>
#include <string_view>

#include "base/fail.h"
#include "schemas/model_bfbs_generated.h"

namespace inlay::native {
namespace {

using flatbuffers::voffset_t;

const reflection::EnumVal* enumerator(const reflection::Type& type, int64_t value) {
  return model_schema().enums()->Get(type.index())->values()->LookupByKey(value);
}

bool is_reserved(const Field& field) {
  return field.attributes() != nullptr && field.attributes()->LookupByKey("reserved") != nullptr;
}

// A vtable has its own size, the table's size, and then a slot for each field.
bool sets_unknown_field(const Table& table, const reflection::Object& type) {
  const size_t end = flatbuffers::ReadScalar<voffset_t>(table.GetVTable());
  for (size_t slot = flatbuffers::FieldIndexToOffset(type.fields()->size()); slot < end;
       slot += sizeof(voffset_t)) {
    if (table.CheckField(slot)) return true;
  }
  return false;
}

// "Node 'conv1'", or "Conv".
std::string describe(const Table& table, const reflection::Object& type) {
  const std::string_view qualified = type.name()->string_view();
  const std::string_view kind = qualified.substr(qualified.rfind('.') + 1);
  const Field* field = type.fields()->LookupByKey("name");
  if (field == nullptr || !table.CheckField(field->offset())) return std::string(kind);
  return fmt::format("{} '{}'", kind, flatbuffers::GetFieldS(table, *field)->string_view());
}

void refuse_unknown(const Table& table, const reflection::Object& type, std::string place) {
  // The nearest table with a name is the best clue to where something is.
  if (place.empty() || type.fields()->LookupByKey("name") != nullptr) place = describe(table, type);
  const auto refuse = [&](std::string_view what) {
    unsupported("{} uses {}, which this release of Inlay lacks; a later one may read the file",
                place, what);
  };

  if (sets_unknown_field(table, type)) refuse("an unknown field");
  for (const Field* field : fields_of(type)) {
    if (!table.CheckField(field->offset())) continue;
    const std::string_view name = field->name()->string_view();
    if (is_reserved(*field)) refuse(fmt::format("'{}'", name));
    if (is_enum(*field) && native::enumerator(table, *field) == nullptr) {
      refuse(fmt::format("{} number {}", name == "op_type" ? "operator" : name,
                         flatbuffers::GetAnyFieldI(table, *field)));
    }
    if (const reflection::Object* child_type = table_type(table, *field)) {
      for (const Table* child : tables_in(table, *field)) {
        refuse_unknown(*child, *child_type, place);
      }
    }
  }
}

}  // namespace

const reflection::Schema& model_schema() {
  return *reflection::GetSchema(schema::ModelBinarySchema::data());
}

std::vector<const Field*> fields_of(const reflection::Object& type) {
  std::vector<const Field*> fields(type.fields()->size());
  for (const Field* field : *type.fields()) fields[field->id()] = field;
  return fields;
}

bool is_enum(const Field& field) {
  return flatbuffers::IsInteger(field.type()->base_type()) && field.type()->index() >= 0;
}

const reflection::EnumVal* enumerator(const Table& table, const Field& field) {
  return enumerator(*field.type(), flatbuffers::GetAnyFieldI(table, field));
}

const reflection::Object* table_type(const Table& table, const Field& field) {
  const reflection::Type* type = field.type();
  if (type->base_type() == reflection::Union) {
    // The slot before a union's says which member it holds.
    const auto member = table.GetField<uint8_t>(field.offset() - sizeof(voffset_t), 0);
    type = enumerator(*type, member)->union_type();
  }
  const bool holds_tables =
      type->base_type() == reflection::Obj || type->element() == reflection::Obj;
  return holds_tables ? model_schema().objects()->Get(type->index()) : nullptr;
}

std::vector<const Table*> tables_in(const Table& table, const Field& field) {
  if (field.type()->base_type() != reflection::Vector) {
    return {flatbuffers::GetFieldT(table, field)};
  }
  const auto& list = *flatbuffers::GetFieldV<flatbuffers::Offset<Table>>(table, field);
  return {list.begin(), list.end()};
}

void refuse_unknown(const Table& table, const reflection::Object& type) {
  refuse_unknown(table, type, "");
}

}  // namespace inlay::native
