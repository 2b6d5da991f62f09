#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/cli/fixtures.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tools/cli/files/labels.h"
#include "tools/cli/files/tensor_file.h"

namespace inlay::testing {
namespace {

using cli::ChannelOrder;
using cli::PixelFormat;
using cli::Tensor;
using doctest::Approx;

// NOLINTBEGIN(bugprone-throwing-static-initialization): that would only fail the test.
const Shape kPlanar = {1, 3, "height", "width"};
const Shape kInterleaved = {1, "height", "width", 3};
const Shape kGrey = {1, 1, "height", "width"};
// NOLINTEND(bugprone-throwing-static-initialization)
constexpr size_t kPlane = size_t{6} * 8;  // The colour picture's pixels.

std::string write_tensor(const std::string& name, const Tensor& tensor,
                         const PixelFormat& format = {}, const Shape& declared = {}) {
  const TensorInfo output = {.name = "y", .type = tensor.type()};
  cli::TensorWriter writer(scratch_path(name), output,
                           declared.empty() ? output.type.shape : declared, format);
  writer.write(tensor);
  writer.commit();
  return scratch_path(name);
}

Tensor make_tensor(const Sizes& sizes, const std::vector<float>& values) {
  Tensor tensor(DType::f32, sizes);
  std::ranges::copy(values, tensor.elements<float>().begin());
  return tensor;
}

template <class T>
std::vector<T> stored(const Tensor& tensor) {
  return {tensor.elements<T>().begin(), tensor.elements<T>().end()};
}

// A fixture with one piece of text changed.
std::string altered(const std::string& name, const std::string& from, const std::string& to) {
  std::string contents = read_file(fixture(name));
  write_file(scratch_path(name), contents.replace(contents.find(from), from.size(), to));
  return scratch_path(name);
}

TEST_CASE("an array reads the same in every order, byte order and format version") {
  std::vector<float> ramp(24);
  for (int i = 0; i < 24; ++i) ramp[i] = static_cast<float>(i) / 4;
  for (const std::string kind :
       {"", "_fortran", "_big_endian", "_f64", "_version_2", "_version_3"}) {
    CAPTURE(kind);
    CHECK(read_values<float>(fixture("ramp" + kind + ".npy")) == ramp);
  }
  CHECK(read_values<float>(altered("ramp.npy", "(2, 3, 4), }", "(2L,3L,4L) }")) == ramp);
  CHECK(read_values<int32_t>(fixture("i32.npy")) == std::vector{-1, 70000});
}

TEST_CASE("an array of each type is written and read back") {
  for (const DType dtype : {DType::f16, DType::u8, DType::i8, DType::i16, DType::i32}) {
    Tensor tensor(dtype, {3});
    for (int i = 0; i < 3; ++i) tensor.set_value(i, 50 * i);
    const Tensor copy = cli::read_tensor(write_tensor("typed.npy", tensor), {.type = {dtype}}, {});
    CHECK(copy.type() == TensorType{dtype, {3}});
    CHECK(copy.value(2) == 100);
  }
}

TEST_CASE("floats are rounded to f16") {
  const std::string path = write_tensor("floats.npy", make_tensor({4}, {1, -2, 0.1F, 1e6}));
  const Tensor halves = cli::read_tensor(path, {.type = {DType::f16}}, {});
  CHECK(stored<uint16_t>(halves) == std::vector<uint16_t>{0x3c00, 0xc000, 0x2e66, 0x7c00});
}

TEST_CASE("floats are quantised on request, with ties to even, and saturate") {
  const std::string path =
      write_tensor("floats.npy", make_tensor({2, 3}, {0.25, 0.75, -1, 99, -99, std::nanf("")}));
  const auto read = [&](const Quantization& quantization, bool quantize = true) {
    const TensorInfo input = {"x", {DType::i8, {2, 3}, quantization}};
    return stored<int8_t>(cli::read_tensor(path, input, {.quantize = quantize}));
  };
  CHECK(read({{0.5}, {10}}) == std::vector<int8_t>{10, 12, 8, 127, -128, 10});
  CHECK(read({{0.25, 1}, {0, -1}, 0}) == std::vector<int8_t>{1, 3, -4, 98, -100, -1});
  check_error(ErrorCode::invalid, {"holds f32", "scale 0.5, zero point 10", "--quantize"},
              [&] { read({{0.5}, {10}}, /*quantize=*/false); });
}

TEST_CASE("an array longer than the reading buffer is transposed whole") {
  Tensor tensor(DType::i32, {300, 300});
  std::ranges::generate(tensor.elements<int32_t>(), [next = 0]() mutable { return next++; });
  const std::string path = write_tensor("square.npy", tensor);
  std::string contents = read_file(path);
  write_file(path, contents.replace(contents.find("False"), 5, "True "));
  const std::vector<int32_t> values = read_values<int32_t>(path);
  CHECK(values[1] == 300);
  CHECK(values[299 * 300 + 100] == 100 * 300 + 299);
}

TEST_CASE("an array is written with the very bytes that NumPy writes") {
  const auto check_rewrite = [](const std::string& name, DType dtype) {
    const Tensor tensor = cli::read_tensor(fixture(name), {.type = {.dtype = dtype}}, {});
    CHECK(read_file(write_tensor(name, tensor)) == read_file(fixture(name)));
  };
  check_rewrite("ramp.npy", DType::f32);
  check_rewrite("i32.npy", DType::i32);
  check_rewrite("scalar.npy", DType::u8);
}

TEST_CASE("an array of another type or with a damaged header is refused") {
  const auto check_refused = [](const std::string& path, const std::string& phrase) {
    check_error(ErrorCode::invalid, {path, phrase}, [&] { read_values<float>(path); });
  };
  check_refused(fixture("i32.npy"), "holds i32, but input 'x' is f32");
  check_refused(fixture("complex.npy"), "'c8'");
  check_refused(altered("ramp.npy", "NUMPY\1", "NUMPY\4"), "version 4");
  check_refused(altered("ramp.npy", "shape", "shame"), "no 'shape'");
  check_refused(altered("ramp.npy", "(2, 3", "(2, x"), "not a tuple");
  check_refused(altered("ramp.npy", "(2, 3", "(2,-3"), "2x-3x4");
  check_refused(altered("ramp.npy", "4), }         ", "4000000000), }"), "truncated");
  check_refused(fixture("absent.npy"), "No such file");
  check_refused(fixture("split.onnx"), "not a .npy, PNG or JPEG");
}

TEST_CASE("a file that is cut short anywhere is refused") {
  for (const std::string name : {"colour.npy", "colour.png", "progressive.jpg", "turned.jpg"}) {
    const std::string contents = read_file(fixture(name));
    for (size_t length = 0; length < contents.size(); ++length) {
      INFO(name, " cut to ", length);
      write_file(scratch_path(name), contents.substr(0, length));
      check_error(ErrorCode::invalid, {name}, [&] { read_levels(scratch_path(name)); });
    }
  }
}

TEST_CASE("a damaged archive is refused, or else read rightly") {
  const auto read = [](const std::string& path) {
    return stored<float>(cli::read_tensor(path, "arr_1", {}, {}));
  };
  const std::string contents = read_file(fixture("deflated.npz"));
  const std::vector<float> ramp = read_values<float>(fixture("ramp.npy"));
  CHECK(read(fixture("deflated.npz")) == ramp);
  const std::string path = scratch_path("damaged.npz");
  for (size_t at = 0; at < contents.size(); ++at) {
    CAPTURE(at);
    write_file(path, contents.substr(0, at));
    if (at + 2 < contents.size()) check_error(ErrorCode::invalid, {path}, [&] { read(path); });
    write_file(path, std::string(contents).replace(at, 1, 1, static_cast<char>(~contents[at])));
    try {
      const std::vector<float> values = read(path);
      CHECK(values == ramp);
    } catch (const Error& error) {
      CHECK(error.code() == ErrorCode::invalid);
    }
  }
}

TEST_CASE("labels are read as editors save them") {
  const std::string path = scratch_path("labels.txt");
  write_file(path, "\xEF\xBB\xBFtabby, cat\r\n\r\n  caf\xC3\xA9\t\r\n\r\n");
  CHECK(cli::read_labels(path) == std::vector<std::string>{"tabby, cat", "", "café"});
  write_file(path, std::string("\xFF\xFEx\0", 4));
  check_error(ErrorCode::invalid, {path, "UTF-16"}, [&] { cli::read_labels(path); });
  check_error(ErrorCode::invalid, {"No such file"}, [] { cli::read_labels("absent.txt"); });
}

TEST_CASE("every kind of PNG shows the same picture") {
  const std::vector<uint8_t> expected = read_levels(fixture("colour.npy"));
  for (const std::string name :
       {"colour", "palette", "alpha", "deep_interlaced", "turned_2", "turned_3", "turned_4",
        "turned_5", "turned_6", "turned_7", "turned_8"}) {
    CAPTURE(name);
    CHECK(read_levels(fixture(name + ".png")) == expected);
  }
}

TEST_CASE("a PNG is turned by EXIF data that follows its pixels") {
  std::string contents = read_file(fixture("turned_6.png"));
  const size_t exif = contents.find("eXIf") - 4;
  const size_t length = contents.find("IDAT") - 4 - exif;
  const std::string chunk = contents.substr(exif, length);
  contents.erase(exif, length);
  write_file(scratch_path("late.png"), contents.insert(contents.find("IEND") - 4, chunk));
  CHECK(read_levels(scratch_path("late.png")) == read_levels(fixture("colour.npy")));
}

TEST_CASE("a grey PNG keeps its levels, at any depth") {
  using Levels = std::vector<uint8_t>;
  CHECK(read_levels(fixture("grey.png"), 1) == Levels{0, 77, 255});
  CHECK(read_levels(fixture("grey.png"), 3) == Levels{0, 0, 0, 77, 77, 77, 255, 255, 255});
  CHECK(read_levels(fixture("grey_1.png"), 1) == Levels{0, 255, 0});
  CHECK(largest_difference(read_values<float>(fixture("grey_16.png"), kGrey),
                           std::vector{1 / 65535.0, 258 / 65535.0, 1.0}) < 1e-9);
}

TEST_CASE("a JPEG reads as Pillow shows it") {
  for (const std::string name : {"progressive.jpg", "grey.jpg", "cmyk.jpg", "turned.jpg"}) {
    CAPTURE(name);
    CHECK(largest_difference(read_levels(fixture(name)), read_levels(fixture(name + ".npy"))) <= 1);
  }
}

TEST_CASE("the declared shape says where a picture's channels go") {
  // The second pixel is (40, 20, 160), with an alpha of 5.
  const auto read = [](const Shape& shape) {
    return read_values<uint8_t>(fixture("alpha.png"), shape);
  };
  CHECK(read(kPlanar)[2 * kPlane + 1] == 160);
  CHECK(read({3, 6, 8}) == read(kPlanar));
  CHECK(read({Dim{}, Dim{}, Dim{}, Dim{}}) == read(kPlanar));
  CHECK(read(kInterleaved)[5] == 160);
  CHECK(read({"batch", 6, 8, 4})[7] == 5);
  CHECK(read(kGrey)[1] == 42);
  CHECK(read({6, 8}) == read(kGrey));
  check_error(ErrorCode::invalid, {"u8 1x5x6x8", ".npy"}, [&] { read({1, 5, 6, 8}); });
  check_error(ErrorCode::invalid, {"not one picture"}, [&] { read({2, 3, 6, 8}); });
  check_error(ErrorCode::invalid, {"i32", "floating, quantised or u8"},
              [] { read_values<int32_t>(fixture("alpha.png"), kPlanar); });
}

TEST_CASE("levels are reordered, scaled and normalised") {
  const auto read = [](const PixelFormat& format) {
    return read_values<float>(fixture("colour.png"), kInterleaved, {.format = format});
  };
  // The first pixel is (10, 20, 100).
  const std::vector<float> values = read(
      {.order = ChannelOrder::bgr, .scale = 0.5, .mean = {10, 2, 1}, .deviation = {8, 4, 0.5}});
  CHECK(std::vector(values.begin(), values.begin() + 3) == std::vector<float>{5, 2, 8});
  CHECK(read({})[2] == Approx(100 / 255.0));

  // Pillow rounds down, from tables that are rounded too.
  CHECK(largest_difference(read({.order = ChannelOrder::ycbcr, .scale = 1}),
                           read_levels(fixture("colour_ycbcr.npy"))) < 1.05);
  check_error(ErrorCode::invalid, {"2 values for 3"}, [&] { read({.mean = {1, 2}}); });
  check_error(ErrorCode::invalid, {"deviation"}, [&] { read({.deviation = {0}}); });
}

TEST_CASE("a picture is normalised, and then quantised") {
  const TensorType type = {DType::u8, kInterleaved, Quantization{{0.02F}, {100}}};
  const PixelFormat format = {.scale = 0.01, .mean = {0.5}};
  const Tensor tensor = cli::read_tensor(fixture("colour.png"), {"x", type}, {.format = format});
  const std::vector<uint8_t> bytes = stored<uint8_t>(tensor);
  CHECK(std::vector(bytes.begin(), bytes.begin() + 3) == std::vector<uint8_t>{80, 85, 125});
  CHECK(largest_difference(read_levels(write_tensor("copy.png", tensor, format)),
                           read_levels(fixture("colour.npy"))) <= 1);
}

TEST_CASE("a picture of the wrong size is resized as Pillow would, but only on request") {
  const auto resized = [](int height, int width) {
    return read_values<uint8_t>(fixture("colour.png"), {1, height, width, 3}, {.resize = true});
  };
  CHECK(largest_difference(resized(9, 5), read_levels(fixture("colour_9x5.npy"))) <= 1);
  CHECK(largest_difference(resized(2, 5), read_levels(fixture("colour_2x5.npy"))) <= 1);
  check_error(ErrorCode::invalid, {"8 wide and 6 high", "1x3x9x5", "--resize"},
              [] { read_values<float>(fixture("colour.png"), {1, 3, 9, 5}); });
}

TEST_CASE("writing a picture undoes reading it") {
  const std::vector<uint8_t> expected = read_levels(fixture("colour.npy"));
  for (const ChannelOrder order : {ChannelOrder::rgb, ChannelOrder::bgr, ChannelOrder::ycbcr}) {
    for (const Shape& shape : {kPlanar, kInterleaved}) {
      const PixelFormat format = {.order = order, .mean = {0.1, 0.2, 0.3}, .deviation = {0.5}};
      const Tensor tensor =
          cli::read_tensor(fixture("colour.png"), {.type = {.shape = shape}}, {.format = format});
      CHECK(read_levels(write_tensor("copy.PNG", tensor, format)) == expected);
      const std::string jpeg = write_tensor("copy.JPeG", tensor, format);
      CHECK(read_file(jpeg).starts_with("\xff\xd8"));
      CHECK(largest_difference(read_levels(jpeg), expected) <= 14);  // Pillow loses as much.
    }
  }
}

TEST_CASE("written levels are rounded and clamped") {
  const Tensor mask = make_tensor({1, 1, 1, 5}, {-1, 0.2F, 0.999F, 7, std::nanf("")});
  CHECK(read_levels(write_tensor("mask.png", mask, {.order = ChannelOrder::bgr}), 1) ==
        std::vector<uint8_t>{0, 51, 255, 255, 0});
  const Tensor pixel = make_tensor({1, 1, 1, 4}, {0, 0.2F, 0.4F, 0.6F});
  CHECK(read_levels(write_tensor("pixel.png", pixel, {}, {1, "height", "width", 4}), 4) ==
        std::vector<uint8_t>{0, 51, 102, 153});
}

TEST_CASE("an output that a file cannot hold is refused before there is a result") {
  const auto check_refused = [](const std::string& name, const TensorType& type,
                                const std::string& phrase) {
    check_error(ErrorCode::invalid, {name, phrase}, [&] {
      cli::TensorWriter(scratch_path(name), {.name = "y", .type = type}, type.shape, {});
    });
  };
  check_refused("y.bmp", {DType::f32, {1, 3, 8, 8}}, ".npy, .png, .jpg");
  check_refused("y.png", {DType::f32, {1, 64, 8, 8}}, "f32 1x64x8x8");
  check_refused("y.jpg", {DType::f32, {1, 4, 8, 8}}, "fourth channel");
  check_refused("y.jpg", {DType::f32, {1, 3, 8, 70000}}, "70000");
  check_refused("y.npy", {DType::bf16, {8}}, "bf16");
  check_refused("absent/y.npy", {DType::f32, {8}}, "No such file");
}

}  // namespace
}  // namespace inlay::testing
