#include "ops/opencl/driver/kernel_cache.h"

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <span>
#include <sstream>
#include <string_view>

#include "base/logging.h"
#include "inlay/error.h"
#include "inlay/output_file.h"

namespace inlay::ops::opencl {
namespace {

namespace fs = std::filesystem;

constexpr size_t kDigestSize = 16;

// 64-bit FNV-1a, in hexadecimal.
std::string digest(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:0{}x}", hash, kDigestSize);
}

// Follows the XDG base directory rules.
fs::path default_folder() {
  for (const auto& [variable, rest] :
       {std::pair("XDG_CACHE_HOME", "inlay/kernels"), std::pair("HOME", ".cache/inlay/kernels")}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && fs::path(base).is_absolute()) return fs::path(base) / rest;
  }
  return {};
}

// What a file holds after its checksum.
std::string entry_of(const std::string& key, const std::string& binary) {
  return key + '\0' + binary;
}

}  // namespace

KernelCache::KernelCache(const std::optional<std::string>& folder)
    : folder_(folder ? fs::path(*folder) : default_folder()) {}

std::optional<std::string> KernelCache::find(const std::string& key) const {
  if (!enabled()) return std::nullopt;
  const fs::path path = folder_ / digest(key);
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream contents;
  contents << file.rdbuf();

  const std::string_view text = contents.view();
  const std::string_view entry = text.substr(std::min(kDigestSize, text.size()));
  const std::string heading = entry_of(key, "");
  if (!text.starts_with(digest(entry)) || !entry.starts_with(heading)) {
    log(LogLevel::warning, fmt::format("{} is damaged, so its kernel is rebuilt", path.string()));
    return std::nullopt;
  }
  return std::string(entry.substr(heading.size()));
}

void KernelCache::store(const std::string& key, const std::string& binary) const {
  const std::string entry = entry_of(key, binary);
  const std::string text = digest(entry) + entry;
  std::error_code reported_by_the_file;
  fs::create_directories(folder_, reported_by_the_file);
  try {
    OutputFile file(folder_ / digest(key));
    file.write(std::as_bytes(std::span(text)));
    file.commit();
  } catch (const std::runtime_error& error) {
    log(LogLevel::warning, fmt::format("a compiled kernel is not cached: {}", error.what()));
  }
}

}  // namespace inlay::ops::opencl
