#include "tools/cli/files/png.h"

#include <png.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "tools/cli/files/errors.h"
#include "tools/cli/files/exif.h"

namespace inlay::cli {
namespace {

// On photographs, zlib's default of 6 takes several times as long to save a few percent.
constexpr int kCompressionLevel = 3;

// libpng only asks that a handler never return. Exceptions unwind through its frames, and unlike
// longjmp they run the destructors in ours.
[[noreturn]] void on_error(png_structp /*png*/, png_const_charp message) {
  refuse("bad PNG: {}", message);
}

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

// Owns libpng's state for one picture.
class Codec {
 public:
  Codec(decltype(png_create_read_struct)* create, void (*destroy)(Codec&))
      : png(create(PNG_LIBPNG_VER_STRING, nullptr, on_error, ignore_warning)),
        info(png_create_info_struct(png)),
        destroy_(destroy) {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  ~Codec() { destroy_(*this); }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  png_structp png;
  png_infop info;

 private:
  void (*destroy_)(Codec&);
};

void destroy_reader(Codec& codec) { png_destroy_read_struct(&codec.png, &codec.info, nullptr); }
void destroy_writer(Codec& codec) { png_destroy_write_struct(&codec.png, &codec.info); }

void read_bytes(png_structp png, png_bytep bytes, size_t count) {
  auto* file = static_cast<std::FILE*>(png_get_io_ptr(png));
  if (std::fread(bytes, 1, count, file) < count) png_error(png, "the file is truncated");
}

void write_bytes(png_structp png, png_bytep bytes, size_t count) {
  static_cast<OutputFile*>(png_get_io_ptr(png))->write(std::as_bytes(std::span(bytes, count)));
}

int color_type(int64_t channels) {
  if (channels == 1) return PNG_COLOR_TYPE_GRAY;
  return channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA;
}

// It may follow the pixels, where libpng would find it too late. A chunk is a length, a type, the
// contents and a checksum.
std::string find_exif(InputFile& file) {
  constexpr size_t kWord = 4;
  constexpr uint32_t kMostExifBytes = 1 << 16;  // As in a JPEG. The orientation comes early.
  file.seek(2 * kWord, SEEK_SET);
  for (std::string head = file.read(2 * kWord); head.size() == 2 * kWord && !head.ends_with("IEND");
       head = file.read(2 * kWord)) {
    const uint32_t length = png_get_uint_32(reinterpret_cast<png_const_bytep>(head.data()));
    if (head.ends_with("eXIf")) return file.read(std::min(length, kMostExifBytes));
    file.seek(int64_t{length} + kWord, SEEK_CUR);
  }
  return {};
}

// The pixels that one pass holds. An interlaced picture has seven, each on a finer grid.
struct Pass {
  int64_t first_row = 0;
  int64_t row_step = 1;
  int64_t first_column = 0;
  int64_t column_step = 1;
};

std::vector<Pass> passes_of(const Codec& reader) {
  if (png_get_interlace_type(reader.png, reader.info) == PNG_INTERLACE_NONE) return {Pass{}};
  std::vector<Pass> passes(PNG_INTERLACE_ADAM7_PASSES);
  for (int i = 0; i < PNG_INTERLACE_ADAM7_PASSES; ++i) {
    passes[i] = {PNG_PASS_START_ROW(i), PNG_PASS_ROW_OFFSET(i), PNG_PASS_START_COL(i),
                 PNG_PASS_COL_OFFSET(i)};
  }
  return passes;
}

}  // namespace

void decode_png(InputFile& file, const Canvas& canvas) {
  const std::string exif = find_exif(file);
  file.seek(0, SEEK_SET);
  const Codec reader(png_create_read_struct, destroy_reader);
  png_structp png = reader.png;
  png_set_read_fn(png, file.get(), read_bytes);
  png_read_info(png, reader.info);
  const int64_t height = png_get_image_height(png, reader.info);
  const int64_t width = png_get_image_width(png, reader.info);
  const PixelSink paint = paint_upright(canvas, height, width, exif);

  // Whatever is stored becomes a `Pixel`.
  png_set_expand_16(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
  png_set_swap(png);
  std::vector<Pixel> row(width);
  for (const Pass& pass : passes_of(reader)) {
    if (pass.first_column >= width) continue;
    for (int64_t y = pass.first_row; y < height; y += pass.row_step) {
      png_read_row(png, reinterpret_cast<png_bytep>(row.data()), nullptr);
      const Pixel* pixel = row.data();
      for (int64_t x = pass.first_column; x < width; x += pass.column_step) paint(y, x, *pixel++);
    }
  }
  png_read_end(png, reader.info);
}

void write_png(const PictureSize& size, const RowSource& source, OutputFile& file) {
  const Codec writer(png_create_write_struct, destroy_writer);
  png_structp png = writer.png;
  png_set_write_fn(png, &file, write_bytes, /*output_flush_fn=*/[](png_structp) {});
  png_set_compression_level(png, kCompressionLevel);
  png_set_IHDR(png, writer.info, size.width, size.height, /*bit_depth=*/8,
               color_type(size.channels), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_write_info(png, writer.info);
  std::vector<uint8_t> row(size.width * size.channels);
  for (int64_t y = 0; y < size.height; ++y) {
    source(y, row);
    png_write_row(png, row.data());
  }
  png_write_end(png, nullptr);
}

}  // namespace inlay::cli
