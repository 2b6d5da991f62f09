// JPEG files, through libjpeg.

#pragma once

#include <string_view>

#include "inlay/output_file.h"
#include "tools/cli/files/input_file.h"
#include "tools/cli/files/picture.h"

namespace inlay::cli {

inline constexpr std::string_view kJpegSignature = "\xff\xd8\xff";

// Grey, colour or CMYK; baseline or progressive. Refuses a file with any part missing or corrupt,
// where a viewer would fill in grey.
void decode_jpeg(InputFile& file, const Canvas& canvas);

// Refuses a picture that the format cannot hold.
void check_fits_jpeg(const PictureSize& size);

void write_jpeg(const PictureSize& size, const RowSource& source, OutputFile& file);

}  // namespace inlay::cli
