#include "tools/cli/files/exif.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace inlay::cli {
namespace {

constexpr size_t kOrientationTag = 0x0112;
constexpr size_t kUpright = 1;

// An entry is a tag (2 bytes), a type (2), a count (4) and a value (4).
constexpr size_t kEntryBytes = 12;
constexpr size_t kValueOffset = 8;

// What is done to the stored picture: the mirrors first, then the transposition.
struct Turn {
  bool mirror_x = false;
  bool mirror_y = false;
  bool transpose = false;
};

// For orientations 1 to 8.
constexpr auto kTurns = std::to_array<Turn>({
    {},
    {.mirror_x = true},
    {.mirror_x = true, .mirror_y = true},
    {.mirror_y = true},
    {.transpose = true},
    {.mirror_y = true, .transpose = true},
    {.mirror_x = true, .mirror_y = true, .transpose = true},
    {.mirror_x = true, .transpose = true},
});

// An unsigned number in the data's own byte order, or 0 past its end.
size_t number_at(std::string_view exif, size_t offset, size_t bytes) {
  if (offset + bytes > exif.size()) return 0;
  const bool big_endian = exif.starts_with("MM");
  size_t number = 0;
  for (size_t i = 0; i < bytes; ++i) {
    number = number * 256 + static_cast<uint8_t>(exif[offset + (big_endian ? i : bytes - 1 - i)]);
  }
  return number;
}

size_t find_orientation(std::string_view exif) {
  const size_t directory = number_at(exif, 4, 4);
  const size_t entries = number_at(exif, directory, 2);
  for (size_t i = 0; i < entries; ++i) {
    const size_t entry = directory + 2 + i * kEntryBytes;
    if (number_at(exif, entry, 2) == kOrientationTag) {
      return number_at(exif, entry + kValueOffset, 2);
    }
  }
  return kUpright;
}

}  // namespace

PixelSink paint_upright(const Canvas& canvas, int64_t height, int64_t width,
                        std::string_view exif) {
  check_picture_size(height, width);
  const size_t orientation = find_orientation(exif);
  if (orientation <= kUpright || orientation > kTurns.size()) return canvas(height, width);

  const Turn turn = kTurns[orientation - 1];
  const PixelSink paint = turn.transpose ? canvas(width, height) : canvas(height, width);
  return [=](int64_t y, int64_t x, const Pixel& pixel) {
    if (turn.mirror_y) y = height - 1 - y;
    if (turn.mirror_x) x = width - 1 - x;
    if (turn.transpose) std::swap(y, x);
    paint(y, x, pixel);
  };
}

}  // namespace inlay::cli
