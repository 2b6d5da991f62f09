// Cameras store a picture as the sensor saw it, and note in EXIF data which way is up.

#pragma once

#include <string_view>

#include "tools/cli/files/picture.h"

namespace inlay::cli {

// The picture as a viewer shows it. `exif` starts at its byte-order mark; if it is empty, damaged
// or has no orientation, the picture stays as it is.
Picture turn_upright(Picture stored, std::string_view exif);

}  // namespace inlay::cli
