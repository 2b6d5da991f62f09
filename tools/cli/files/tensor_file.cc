#include "tools/cli/files/tensor_file.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <utility>

#include "inlay/npy_file.h"
#include "tools/cli/files/arrays.h"
#include "tools/cli/files/errors.h"
#include "tools/cli/files/input_file.h"
#include "tools/cli/files/interrupts.h"
#include "tools/cli/files/jpeg.h"
#include "tools/cli/files/png.h"
#include "tools/cli/files/resize.h"

namespace inlay::cli {
namespace {

using Tensors = TensorWriter::Tensors;
using Encoder = std::function<void(const Tensors&, OutputFile&)>;

std::string lowercase_extension(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

Encoder make_encoder(std::string_view extension, const TensorInfo& output, const Shape& declared,
                     const PixelFormat& format) {
  if (extension == ".npy") {
    return [array = ArrayEncoder(output.type)](const Tensors& tensors, OutputFile& file) {
      array.encode(*tensors.front(), std::bind_front(&OutputFile::write, &file));
    };
  }
  const bool is_jpeg = extension == ".jpg" || extension == ".jpeg";
  if (!is_jpeg && extension != ".png") {
    refuse("the name must end in .npy, .png, .jpg, .jpeg or .npz");
  }

  const PixelConverter converter(output_geometry(output, declared), format);
  if (is_jpeg) check_fits_jpeg(converter.size());
  return [converter, is_jpeg](const Tensors& tensors, OutputFile& file) {
    const RowSource rows = [&](int64_t y, std::span<uint8_t> row) {
      check_interrupt();
      converter.to_row(*tensors.front(), y, row);
    };
    (is_jpeg ? write_jpeg : write_png)(converter.size(), rows, file);
  };
}

Encoder make_archive_encoder(const std::vector<TensorInfo>& outputs) {
  std::vector<std::pair<std::string, ArrayEncoder>> members;
  members.reserve(outputs.size());
  for (const auto& [name, type] : outputs) members.emplace_back(name + ".npy", type);
  return [members = std::move(members)](const Tensors& tensors, OutputFile& file) {
    ZipWriter zip(file);
    for (size_t i = 0; i < members.size(); ++i) {
      zip.add(members[i].first,
              [&](const ByteSink& sink) { members[i].second.encode(*tensors[i], sink); });
    }
    zip.finish();
  };
}

// The pixels go straight into the tensor. Only a picture that is to be stretched is held whole.
class TensorCanvas {
 public:
  TensorCanvas(const TensorInfo& input, const InputOptions& options, int64_t height, int64_t width)
      : converter_(input_geometry(input, height, width), options.format),
        tensor_(converter_.type()) {
    const PictureSize& wanted = converter_.size();
    if (height == wanted.height && width == wanted.width) return;
    if (!options.resize) {
      refuse(
          "the picture is {} wide and {} high, but input '{}' ({}) takes one {} wide and {} high; "
          "add --resize to stretch it",
          width, height, input.name, to_string(input.type.shape), wanted.width, wanted.height);
    }
    to_stretch_.emplace(height, width);
  }

  void paint(int64_t y, int64_t x, const Pixel& pixel) {
    if (to_stretch_) {
      to_stretch_->at(y, x) = pixel;
    } else {
      converter_.set_pixel(tensor_, y, x, pixel);
    }
  }

  Tensor finish() && {
    if (to_stretch_) {
      resize(*to_stretch_, converter_.size().height, converter_.size().width,
             std::bind_front(&PixelConverter::set_pixel, &converter_, std::ref(tensor_)));
    }
    return std::move(tensor_);
  }

 private:
  PixelConverter converter_;
  Tensor tensor_;
  std::optional<Picture> to_stretch_;
};

Tensor read_picture(InputFile& file, const TensorInfo& input, const InputOptions& options) {
  const bool is_png = file.starts_with(kPngSignature);
  if (!is_png && !file.starts_with(kJpegSignature)) {
    refuse("this is not a .npy, PNG or JPEG file, nor a .npz");
  }
  std::unique_ptr<TensorCanvas> canvas;
  (is_png ? decode_png : decode_jpeg)(file, [&](int64_t height, int64_t width) -> PixelSink {
    canvas = std::make_unique<TensorCanvas>(input, options, height, width);
    return std::bind_front(&TensorCanvas::paint, canvas.get());
  });
  return std::move(*canvas).finish();
}

}  // namespace

Tensor read_tensor(const std::filesystem::path& path, const TensorInfo& input,
                   const InputOptions& options) {
  InputFile file = about_file(path, [&] { return InputFile(path); });
  if (file.starts_with(NpyFile::kSignature)) {
    return read_array(NpyFile(path), path, input, options.quantize);
  }
  return about_file(path, [&] { return read_picture(file, input, options); });
}

Tensor decode_tensor(std::string_view contents, const TensorInfo& input,
                     const InputOptions& options) {
  InputFile file = InputFile::in_memory(contents);
  return read_picture(file, input, options);
}

Tensor read_tensor(const std::filesystem::path& path, const std::string& array,
                   const TensorInfo& input, const InputOptions& options) {
  return read_array(NpyFile(path, array), fmt::format("{}, array '{}'", path.string(), array),
                    input, options.quantize);
}

bool holds_archive(const std::filesystem::path& path) {
  try {
    return InputFile(path).starts_with(NpyFile::kArchiveSignature);
  } catch (const Error&) {
    return false;  // Reading it will say what is wrong.
  }
}

bool names_archive(const std::filesystem::path& path) {
  return lowercase_extension(path) == ".npz";
}

TensorWriter::TensorWriter(const std::filesystem::path& path, const TensorInfo& output,
                           const Shape& declared, const PixelFormat& format)
    : encode_(about_file(
          path, [&] { return make_encoder(lowercase_extension(path), output, declared, format); })),
      file_(path) {}

TensorWriter::TensorWriter(const std::filesystem::path& path,
                           const std::vector<TensorInfo>& outputs)
    : encode_(about_file(path, [&] { return make_archive_encoder(outputs); })), file_(path) {}

}  // namespace inlay::cli
