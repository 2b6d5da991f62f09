// Tensors to and from .npy, PNG and JPEG files. This is the folder's front door.

#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "inlay/output_file.h"
#include "inlay/types.h"
#include "tools/cli/files/pixel_format.h"
#include "tools/cli/files/tensor.h"

namespace inlay::cli {

struct InputOptions {
  PixelFormat format;
  bool resize = false;  // Stretch a picture of the wrong size, rather than refuse it.
  // Quantise an array of floats. They are refused otherwise, as they may be stored numbers already.
  bool quantize = false;
};

// Reads a value for `input`. The contents tell the format, so a misnamed file is read too.
Tensor read_tensor(const std::filesystem::path& path, const TensorInfo& input,
                   const InputOptions& options);

// The same from the contents of a PNG or JPEG file.
Tensor decode_tensor(std::string_view contents, const TensorInfo& input,
                     const InputOptions& options);

// The file that one output goes to, in the format of its extension. Whatever can be refused is
// refused on construction, before the model runs, and an old file stays whole until commit().
class TensorWriter {
 public:
  // `output` is the plan's, with the element type to write; `declared` is its shape in the model.
  TensorWriter(const std::filesystem::path& path, const TensorInfo& output, const Shape& declared,
               const PixelFormat& format);

  void write(const Tensor& tensor) {
    encode_(tensor, file_);
    file_.flush();
  }
  void commit() { file_.commit(); }

 private:
  std::function<void(const Tensor&, OutputFile&)> encode_;
  OutputFile file_;
};

}  // namespace inlay::cli
