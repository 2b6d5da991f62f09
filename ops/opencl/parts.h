// The text of the files in kernels/, and how many of them come to share one program.

#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace inlay::ops::opencl {

inline std::string definition(std::string_view name, const auto& value) {
  return fmt::format("#define {} {}\n", name, value);
}

// A file, with the files that it includes in their places, each once.
std::string expanded(std::string_view file);

// Text that leaves no macro behind, and whose functions and types have `suffix` on their names.
// They are those whose declarations start a line with INLINE or typedef, and those named by OWN().
std::string enclosed(const std::string& text, std::string_view suffix);

}  // namespace inlay::ops::opencl
