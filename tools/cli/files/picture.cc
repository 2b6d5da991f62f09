#include "tools/cli/files/picture.h"

#include "tools/cli/files/errors.h"

namespace inlay::cli {
namespace {

// A square of 16384 pixels a side, which decodes to 2 GiB.
constexpr int64_t kMaxPixels = int64_t{1} << 28;

}  // namespace

void check_picture_size(int64_t height, int64_t width) {
  if (height < 1 || width < 1 || height > kMaxPixels / width) {
    refuse("a picture cannot be {} wide and {} high: it must have 1 to {} pixels", width, height,
           kMaxPixels);
  }
}

Picture::Picture(int64_t height, int64_t width) : height_(height), width_(width) {
  check_picture_size(height, width);
  pixels_.resize(height * width);
}

}  // namespace inlay::cli
