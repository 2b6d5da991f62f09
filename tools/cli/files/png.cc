#include "tools/cli/files/png.h"

#include <png.h>

#include <cstring>
#include <utility>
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
  auto& unread = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > unread.size()) png_error(png, "the file is truncated");
  std::memcpy(bytes, unread.data(), count);
  unread.remove_prefix(count);
}

void write_bytes(png_structp png, png_bytep bytes, size_t count) {
  static_cast<OutputFile*>(png_get_io_ptr(png))->write(std::as_bytes(std::span(bytes, count)));
}

int color_type(int64_t channels) {
  if (channels == 1) return PNG_COLOR_TYPE_GRAY;
  return channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA;
}

}  // namespace

Picture decode_png(std::string_view contents) {
  const Codec reader(png_create_read_struct, destroy_reader);
  png_structp png = reader.png;
  png_set_read_fn(png, &contents, read_bytes);
  png_read_info(png, reader.info);
  Picture picture(png_get_image_height(png, reader.info), png_get_image_width(png, reader.info));

  // Whatever is stored becomes a `Pixel`.
  png_set_expand_16(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
  png_set_swap(png);
  for (int passes = png_set_interlace_handling(png); passes > 0; --passes) {
    for (int64_t y = 0; y < picture.height(); ++y) {
      png_read_row(png, reinterpret_cast<png_bytep>(&picture.at(y, 0)), nullptr);
    }
  }
  png_read_end(png, reader.info);

  png_bytep exif = nullptr;
  png_uint_32 exif_bytes = 0;
  png_get_eXIf_1(png, reader.info, &exif_bytes, &exif);
  return turn_upright(std::move(picture), {reinterpret_cast<const char*>(exif), exif_bytes});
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
