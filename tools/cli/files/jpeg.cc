#include "tools/cli/files/jpeg.h"

#include <turbojpeg.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "tools/cli/files/errors.h"
#include "tools/cli/files/exif.h"

namespace inlay::cli {
namespace {

using namespace std::string_view_literals;

// High, and with colour at full resolution: these pictures are results to be examined.
constexpr int kQuality = 95;
constexpr int64_t kMaxSide = 65500;

using Codec = std::unique_ptr<void, decltype(&tj3Destroy)>;

void check(const Codec& codec, int status) {
  if (status != 0) refuse("bad JPEG: {}", tj3GetErrorStr(codec.get()));
}

// Walks the segments ahead of the pixels: a marker, a length that counts itself, and a payload.
std::string_view find_exif(std::string_view contents) {
  constexpr auto kApp1 = "\xff\xe1"sv;
  constexpr auto kStartOfScan = "\xff\xda"sv;
  constexpr auto kExifLabel = "Exif\0\0"sv;

  std::string_view rest = contents.substr(2);
  while (rest.size() >= 4 && !rest.starts_with(kStartOfScan)) {
    const size_t length = static_cast<uint8_t>(rest[2]) * 256 + static_cast<uint8_t>(rest[3]);
    const std::string_view payload = rest.substr(4, length - 2);
    if (rest.starts_with(kApp1) && payload.starts_with(kExifLabel)) {
      return payload.substr(kExifLabel.size());
    }
    rest.remove_prefix(4 + payload.size());
  }
  return {};
}

using Levels = std::array<uint8_t, 4>;

Pixel from_rgba(const Levels& rgba) {
  const auto widen = [](int level) { return static_cast<uint16_t>(level * kSamplesPerLevel); };
  return {widen(rgba[0]), widen(rgba[1]), widen(rgba[2]), UINT16_MAX};
}

// JPEG stores each ink inverted, as the light that it lets through.
Pixel from_cmyk(const Levels& cmyk) {
  const auto light = [&](int level) {
    return static_cast<uint16_t>(level * cmyk[3] * kSamplesPerLevel / UINT8_MAX);
  };
  return {light(cmyk[0]), light(cmyk[1]), light(cmyk[2]), UINT16_MAX};
}

}  // namespace

Picture decode_jpeg(std::string_view contents) {
  const Codec codec(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  const auto* bytes = reinterpret_cast<const uint8_t*>(contents.data());
  tj3Set(codec.get(), TJPARAM_STOPONWARNING, 1);
  check(codec, tj3DecompressHeader(codec.get(), bytes, contents.size()));
  Picture picture(tj3Get(codec.get(), TJPARAM_JPEGHEIGHT), tj3Get(codec.get(), TJPARAM_JPEGWIDTH));

  const int color_space = tj3Get(codec.get(), TJPARAM_COLORSPACE);
  const bool inks = color_space == TJCS_CMYK || color_space == TJCS_YCCK;
  std::vector<Levels> levels(picture.height() * picture.width());
  check(codec, tj3Decompress8(codec.get(), bytes, contents.size(), levels.front().data(),
                              /*pitch=*/0, inks ? TJPF_CMYK : TJPF_RGBA));
  std::ranges::transform(levels, &picture.at(0, 0), inks ? from_cmyk : from_rgba);
  return turn_upright(std::move(picture), find_exif(contents));
}

void check_fits_jpeg(const PictureSize& size) {
  if (size.channels == 4) refuse("JPEG has no place for a fourth channel; write a .png");
  if (const int64_t side = std::max(size.height, size.width); side > kMaxSide) {
    refuse("a JPEG has at most {} pixels a side, not {}; write a .png", kMaxSide, side);
  }
}

void write_jpeg(const PictureSize& size, const RowSource& source, OutputFile& file) {
  const int64_t row_bytes = size.width * size.channels;
  std::vector<uint8_t> levels(size.height * row_bytes);
  for (int64_t y = 0; y < size.height; ++y) {
    source(y, std::span(levels).subspan(y * row_bytes, row_bytes));
  }

  const Codec codec(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  const bool grey = size.channels == 1;
  tj3Set(codec.get(), TJPARAM_QUALITY, kQuality);
  tj3Set(codec.get(), TJPARAM_SUBSAMP, grey ? TJSAMP_GRAY : TJSAMP_444);
  uint8_t* bytes = nullptr;
  size_t count = 0;
  const int status =
      tj3Compress8(codec.get(), levels.data(), static_cast<int>(size.width), /*pitch=*/0,
                   static_cast<int>(size.height), grey ? TJPF_GRAY : TJPF_RGB, &bytes, &count);
  const std::unique_ptr<uint8_t, decltype(&tj3Free)> owner(bytes, tj3Free);
  check(codec, status);
  file.write(std::as_bytes(std::span(bytes, count)));
}

}  // namespace inlay::cli
