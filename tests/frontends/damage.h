// Files as bytes, whole and damaged.

#pragma once

#include <cstddef>
#include <random>
#include <span>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "inlay/error.h"

namespace inlay::testing {

inline Bytes bytes_of(std::string_view file) {
  return Bytes::copy_of(std::as_bytes(std::span(file)));
}

inline std::string with_bit_flipped(std::string file, size_t bit) {
  file[bit / 8] = static_cast<char>(file[bit / 8] ^ (1 << bit % 8));
  return file;
}

// Gives `read` copies of the file with a few bits flipped, and returns how many it refused. It must
// neither crash nor throw anything but an Error.
inline int count_refusals(const std::string& file, int copies, const auto& read) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
  int refusals = 0;
  for (int copy = 0; copy < copies; ++copy) {
    std::string damaged = file;
    for (int flip = 0; flip <= copy % 3; ++flip) {
      damaged = with_bit_flipped(damaged, random() % (8 * file.size()));
    }
    try {
      read(bytes_of(damaged));
    } catch (const Error&) {
      ++refusals;
    }
  }
  return refusals;
}

}  // namespace inlay::testing
