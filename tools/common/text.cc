#include "tools/common/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace inlay::tools {
namespace {

bool is_continuation(char byte) { return std::countl_one(static_cast<uint8_t>(byte)) == 1; }

// Terminal controls, the marks that reorder a line, and numbers that are not characters.
bool is_unprintable(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) {
    return first <= code && code <= last;
  };
  return code < 0x20 || within(0x7f, 0x9f) || within(0x202a, 0x202e) || within(0x2066, 0x2069) ||
         within(0xd800, 0xdfff) || within(0xfffe, 0xffff) || code > 0x10ffff;
}

// The length in bytes of the character that `text` starts with, or 0 if it cannot be shown.
size_t printable_length(std::string_view text) {
  // By length, the first code that needs it. A longer spelling could smuggle a control character.
  constexpr std::array<char32_t, 5> kFirstCode = {0, 0, 0x80, 0x800, 0x10000};

  const auto lead = static_cast<uint8_t>(text.front());
  const size_t ones = std::countl_one(lead);
  const size_t length = std::max<size_t>(ones, 1);
  if (ones == 1 || length >= kFirstCode.size() || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> ones);
  for (const char byte : text.substr(1, length - 1)) {
    if (!is_continuation(byte)) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  return code < kFirstCode[length] || is_unprintable(code) ? 0 : length;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = printable_length(text);
    shown += length > 0 ? std::string(text.substr(0, length))
                        : fmt::format("\\x{:02x}", static_cast<uint8_t>(text.front()));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

std::string format_bytes(int64_t bytes) {
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return fmt::format("{:.2f} {}", amount, kUnits[unit]);
}

std::string describe_machine(const PlanReport& plan) {
  if (!plan.device.empty()) return printable(plan.device) + ", " + plan.instruction_set;
  return fmt::format("{} thread{}{}{}", plan.threads, plan.threads == 1 ? "" : "s",
                     plan.instruction_set.empty() ? "" : ", ", plan.instruction_set);
}

std::string describe_excess(int64_t bytes, int64_t lower_bound) {
  if (bytes == lower_bound) return "at the lower bound";
  const double excess = static_cast<double>(bytes - lower_bound) / static_cast<double>(lower_bound);
  return fmt::format("{:.1f}% above the lower bound", 100 * excess);
}

std::string describe_bands(const SweepReport& sweep) {
  std::string text =
      fmt::format("bands of {} row{}", sweep.band_rows, sweep.band_rows == 1 ? "" : "s");
  if (sweep.strips > 1) text += fmt::format(" in {} strips", sweep.strips);
  return text;
}

}  // namespace inlay::tools
