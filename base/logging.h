// The library's side of inlay/log.h.

#pragma once

#include <string_view>

#include "inlay/log.h"

namespace inlay {

void log(LogLevel level, std::string_view message);

}  // namespace inlay
