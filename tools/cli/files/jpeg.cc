#include "tools/cli/files/jpeg.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>
#include <vector>

// It needs <cstdio> first.
#include <jpeglib.h>

#include "tools/cli/files/errors.h"
#include "tools/cli/files/exif.h"

namespace inlay::cli {
namespace {

using namespace std::string_view_literals;

// High, and with colour at full resolution: these pictures are results to be examined.
constexpr int kQuality = 95;
constexpr int64_t kMaxSide = JPEG_MAX_DIMENSION;
constexpr int kExifMarker = JPEG_APP0 + 1;

// libjpeg only asks that a handler never return. Exceptions unwind through its frames.
[[noreturn]] void on_error(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  refuse("bad JPEG: {}", message.data());
}

// A negative level is a warning: something is missing or corrupt.
void on_message(j_common_ptr codec, int level) {
  if (level < 0) on_error(codec);
}

// Owns libjpeg's state for one picture.
template <class State>
class Codec : public State {
 public:
  Codec() : State{} {
    this->err = jpeg_std_error(&errors_);
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
  }
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

 private:
  jpeg_error_mgr errors_{};
};

std::string_view find_exif(const jpeg_decompress_struct& decoder) {
  constexpr auto kLabel = "Exif\0\0"sv;
  for (jpeg_saved_marker_ptr marker = decoder.marker_list; marker; marker = marker->next) {
    const std::string_view text(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (text.starts_with(kLabel)) return text.substr(kLabel.size());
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

// Passes what the encoder makes on to a file, a buffer at a time.
class Destination : public jpeg_destination_mgr {
 public:
  explicit Destination(OutputFile& file) : jpeg_destination_mgr{}, file_(file) {
    init_destination = [](j_compress_ptr encoder) { of(encoder).drain(0); };
    empty_output_buffer = [](j_compress_ptr encoder) -> boolean {
      of(encoder).drain(kBufferBytes);
      return TRUE;
    };
    term_destination = [](j_compress_ptr encoder) {
      of(encoder).drain(kBufferBytes - encoder->dest->free_in_buffer);
    };
  }

 private:
  static constexpr size_t kBufferBytes = 64 << 10;

  static Destination& of(j_compress_ptr encoder) {
    return static_cast<Destination&>(*encoder->dest);
  }

  void drain(size_t bytes) {
    file_.write(std::as_bytes(std::span(buffer_).first(bytes)));
    next_output_byte = buffer_.data();
    free_in_buffer = buffer_.size();
  }

  OutputFile& file_;
  std::vector<JOCTET> buffer_ = std::vector<JOCTET>(kBufferBytes);
};

}  // namespace

void decode_jpeg(InputFile& file, const Canvas& canvas) {
  Codec<jpeg_decompress_struct> decoder;
  jpeg_create_decompress(&decoder);
  jpeg_stdio_src(&decoder, file.get());
  jpeg_save_markers(&decoder, kExifMarker, UINT16_MAX);
  jpeg_read_header(&decoder, /*require_image=*/TRUE);
  const PixelSink paint =
      paint_upright(canvas, decoder.image_height, decoder.image_width, find_exif(decoder));

  const bool inks = decoder.out_color_space == JCS_CMYK;
  if (!inks) decoder.out_color_space = JCS_EXT_RGBA;
  jpeg_start_decompress(&decoder);
  std::vector<Levels> row(decoder.output_width);
  JSAMPROW levels = row.front().data();
  for (JDIMENSION y = 0; y < decoder.output_height; ++y) {
    jpeg_read_scanlines(&decoder, &levels, 1);
    for (int64_t x = 0; x < std::ssize(row); ++x)
      paint(y, x, (inks ? from_cmyk : from_rgba)(row[x]));
  }
  jpeg_finish_decompress(&decoder);
}

void check_fits_jpeg(const PictureSize& size) {
  if (size.channels == 4) refuse("JPEG has no place for a fourth channel; write a .png");
  if (const int64_t side = std::max(size.height, size.width); side > kMaxSide) {
    refuse("a JPEG has at most {} pixels a side, not {}; write a .png", kMaxSide, side);
  }
}

void write_jpeg(const PictureSize& size, const RowSource& source, OutputFile& file) {
  Destination destination(file);
  Codec<jpeg_compress_struct> encoder;
  jpeg_create_compress(&encoder);
  encoder.dest = &destination;
  encoder.image_height = size.height;
  encoder.image_width = size.width;
  encoder.input_components = static_cast<int>(size.channels);
  encoder.in_color_space = size.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, kQuality, /*force_baseline=*/TRUE);
  encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = 1;

  jpeg_start_compress(&encoder, /*write_all_tables=*/TRUE);
  std::vector<uint8_t> row(size.width * size.channels);
  JSAMPROW levels = row.data();
  for (int64_t y = 0; y < size.height; ++y) {
    source(y, row);
    jpeg_write_scanlines(&encoder, &levels, 1);
  }
  jpeg_finish_compress(&encoder);
}

}  // namespace inlay::cli
