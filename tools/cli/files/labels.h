// The names of a classifier's classes.

#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace inlay::cli {

// UTF-8 text, with one name on each line. Space around a name, and empty lines at the end, are
// dropped.
std::vector<std::string> read_labels(const std::filesystem::path& path);

}  // namespace inlay::cli
