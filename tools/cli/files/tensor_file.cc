#include "tools/cli/files/tensor_file.h"

#include <algorithm>
#include <cctype>
#include <string>

#include "inlay/npy_file.h"
#include "tools/cli/files/errors.h"
#include "tools/cli/files/input_file.h"
#include "tools/cli/files/jpeg.h"
#include "tools/cli/files/png.h"
#include "tools/cli/files/resize.h"

namespace inlay::cli {
namespace {

using Encoder = std::function<void(const Tensor&, OutputFile&)>;

std::string lowercase_extension(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

Encoder make_encoder(std::string_view extension, const TensorInfo& output, const Shape& declared,
                     const PixelFormat& format) {
  if (extension == ".npy") {
    return [type = output.type, header = NpyFile::header(output.type)](const Tensor& tensor,
                                                                       OutputFile& file) {
      file.write(std::as_bytes(std::span(header)));
      if (tensor.dtype() == type.dtype) {
        file.write(tensor.elements<std::byte>());
      } else {
        file.write(tensor.converted(type).elements<std::byte>());
      }
    };
  }
  const bool is_jpeg = extension == ".jpg" || extension == ".jpeg";
  if (!is_jpeg && extension != ".png") refuse("the name must end in .npy, .png, .jpg or .jpeg");

  const PixelConverter converter(output_geometry(output, declared), format);
  if (is_jpeg) check_fits_jpeg(converter.size());
  return [converter, is_jpeg](const Tensor& tensor, OutputFile& file) {
    const RowSource rows = std::bind_front(&PixelConverter::to_row, &converter, std::cref(tensor));
    (is_jpeg ? write_jpeg : write_png)(converter.size(), rows, file);
  };
}

// What to do about an array of `stored` elements, which an input of this type does not take.
std::string_view remedy(DType stored, const TensorType& type) {
  if (type.quantization && is_floating(stored)) {
    return "add --quantize if it holds real values, or else convert it with astype()";
  }
  if (stored == DType::u8 && type.dtype == DType::i8) {
    return "uint8 bytes are never taken for int8: quantise with the input's own zero point";
  }
  if (stored == DType::i8 && type.dtype == DType::u8) {
    return "int8 bytes are never taken for uint8: quantise with the input's own zero point";
  }
  return "convert the array with astype()";
}

Tensor read_npy(const std::filesystem::path& path, const TensorInfo& input, bool quantize) {
  const NpyFile file(path);
  const TensorType& type = input.type;
  const auto read_as = [&](const TensorType& stored) {
    Tensor tensor(stored, file.sizes());
    file.read(tensor.as_output());
    return tensor;
  };
  if (file.readable_as(type.dtype)) return read_as(type);

  const bool takes_floats = is_floating(type.dtype) || (type.quantization && quantize);
  if (!is_floating(file.dtype()) || !takes_floats) {
    refuse("{}: it holds {}, but input '{}' is {}; {}", path.string(), to_string(file.dtype()),
           input.name, to_string(type), remedy(file.dtype(), type));
  }
  return read_as({file.dtype()}).converted(type);
}

}  // namespace

Tensor read_tensor(const std::filesystem::path& path, const TensorInfo& input,
                   const InputOptions& options) {
  InputFile file = about_file(path, [&] { return InputFile(path); });
  if (file.starts_with(NpyFile::kSignature)) return read_npy(path, input, options.quantize);
  return about_file(path, [&] {
    if (!file.starts_with(kPngSignature) && !file.starts_with(kJpegSignature)) {
      refuse("this is not a .npy, PNG or JPEG file");
    }
    return decode_tensor(file.read_rest(), input, options);
  });
}

Tensor decode_tensor(std::string_view contents, const TensorInfo& input,
                     const InputOptions& options) {
  Picture picture =
      contents.starts_with(kPngSignature) ? decode_png(contents) : decode_jpeg(contents);
  const PixelConverter converter(input_geometry(input, picture), options.format);
  const PictureSize& wanted = converter.size();
  if (picture.height() != wanted.height || picture.width() != wanted.width) {
    if (!options.resize) {
      refuse(
          "the picture is {} wide and {} high, but input '{}' ({}) takes one {} wide and {} high; "
          "add --resize to stretch it",
          picture.width(), picture.height(), input.name, to_string(input.type.shape), wanted.width,
          wanted.height);
    }
    picture = resize(picture, wanted.height, wanted.width);
  }
  return converter.to_tensor(picture);
}

TensorWriter::TensorWriter(const std::filesystem::path& path, const TensorInfo& output,
                           const Shape& declared, const PixelFormat& format)
    : encode_(about_file(
          path, [&] { return make_encoder(lowercase_extension(path), output, declared, format); })),
      file_(path) {}

}  // namespace inlay::cli
