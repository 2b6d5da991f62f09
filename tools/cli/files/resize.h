// Stretching a picture to the size that a model wants.

#pragma once

#include <cstdint>

#include "tools/cli/files/picture.h"

namespace inlay::cli {

// Bicubic. When shrinking, the filter widens to cover every source pixel, so nothing aliases.
void resize(const Picture& picture, int64_t height, int64_t width, const PixelSink& paint);

}  // namespace inlay::cli
