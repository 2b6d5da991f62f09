// Prints a FlatBuffer as strict JSON, which FlatBuffers' own parser reads back bit for bit.
//
// FlatBuffers' text generator cannot: it rounds floats to six decimals, and writes a bare `inf`.

#pragma once

#include <string>

#include "frontends/native/reflection.h"

namespace inlay::native {

std::string print_json(const Table& root, const reflection::Object& type);

}  // namespace inlay::native
