// Cameras store a picture as the sensor saw it, and note in EXIF data which way is up.

#pragma once

#include <cstdint>
#include <string_view>

#include "tools/cli/files/picture.h"

namespace inlay::cli {

// Starts a picture of this stored size on `canvas`, turned as a viewer shows it. `exif` starts at
// its byte-order mark; if it is empty, damaged or has no orientation, the picture stays as it is.
PixelSink paint_upright(const Canvas& canvas, int64_t height, int64_t width, std::string_view exif);

}  // namespace inlay::cli
