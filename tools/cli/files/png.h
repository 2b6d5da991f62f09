// PNG files, through libpng.

#pragma once

#include <string_view>

#include "inlay/output_file.h"
#include "tools/cli/files/input_file.h"
#include "tools/cli/files/picture.h"

namespace inlay::cli {

inline constexpr std::string_view kPngSignature = "\x89PNG";

// Any colour type and depth, interlaced or not.
void decode_png(InputFile& file, const Canvas& canvas);

// Eight bits a sample. Holds one row at a time.
void write_png(const PictureSize& size, const RowSource& source, OutputFile& file);

}  // namespace inlay::cli
