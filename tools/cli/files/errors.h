// How the program refuses a bad argument or a bad file.

#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "inlay/error.h"

namespace inlay::cli {

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(ErrorCode::invalid, fmt::format(message, std::forward<Args>(args)...));
}

// Runs `work`. An error that it throws gains the file's name.
template <class Work>
auto about_file(const std::filesystem::path& path, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace inlay::cli
