// Looking at a FlatBuffer through the schema as data. What is built on this needs no change when
// the schema grows.

#pragma once

#include <flatbuffers/reflection.h>

#include <cstdint>
#include <vector>

namespace inlay::native {

using flatbuffers::Table;
using reflection::Field;

// schemas/model.fbs.
const reflection::Schema& model_schema();

// In the order of their declaration.
std::vector<const Field*> fields_of(const reflection::Object& type);

// Whether the field holds an enum, or says which member a union holds.
bool is_enum(const Field& field);

// What such a field's value stands for. Null if the schema has no such value.
const reflection::EnumVal* enumerator(const Table& table, const Field& field);

// The type of the table, or tables, in a field of `table`. Null if the field holds something else.
const reflection::Object* table_type(const Table& table, const Field& field);

// A table, or a list of them, from a field that is set.
std::vector<const Table*> tables_in(const Table& table, const Field& field);

// Throws if a verified table, or any below it, sets a field or an enum value that the schema lacks
// or reserves. FlatBuffers would skip these, and the model would compute something else.
void refuse_unknown(const Table& table, const reflection::Object& type);

}  // namespace inlay::native
