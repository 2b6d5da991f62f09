// Tensors to and from .npy, .npz, PNG and JPEG files. This is the folder's front door.

#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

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

// The same from one array of a .npz file.
Tensor read_tensor(const std::filesystem::path& path, const std::string& array,
                   const TensorInfo& input, const InputOptions& options);

// Whether the contents of an input, or the name of an output, are those of a .npz file.
bool holds_archive(const std::filesystem::path& path);
bool names_archive(const std::filesystem::path& path);

// The file that outputs go to, in the format of its extension. Whatever can be refused is
// refused on construction, before the model runs, and an old file stays whole until commit().
class TensorWriter {
 public:
  // `output` is the plan's, with the element type to write; `declared` is its shape in the model.
  TensorWriter(const std::filesystem::path& path, const TensorInfo& output, const Shape& declared,
               const PixelFormat& format);

  // A .npz file, in which each output has its name.
  TensorWriter(const std::filesystem::path& path, const std::vector<TensorInfo>& outputs);

  using Tensors = std::vector<const Tensor*>;  // One for each output.

  void write(const Tensors& tensors) {
    encode_(tensors, file_);
    file_.flush();
  }
  void write(const Tensor& tensor) { write(Tensors{&tensor}); }
  void commit() { file_.commit(); }

 private:
  std::function<void(const Tensors&, OutputFile&)> encode_;
  OutputFile file_;
};

}  // namespace inlay::cli
