// The sources of weights, their conversion, and what is said when they do not fit.

#include "tests/frontends/dsl/running.h"

namespace inlay::testing {
namespace {

namespace fs = std::filesystem;
using Int8s = std::vector<int8_t>;

// The weight called "w", as f32.
Floats read(const Weights& weights, const Sizes& sizes, const std::string& name = "w") {
  const auto add = [&](const Tensor& x) { return x + x.net().weight(name, sizes); };
  return result_of(add, {}, {0}, weights);
}

Weights file_of(const std::string& header, const std::string& data) {
  fs::remove(scratch_path("w.safetensors"));  // An earlier one may still be mapped.
  write_safetensors(scratch_path("w.safetensors"), header, data);
  return safetensors(scratch_path("w.safetensors"));
}

// A file with two elements called "w".
Weights pair_of(const std::string& type, const std::string& data) {
  return file_of(R"({"__metadata__": {"format": "pt"}, "w": {"dtype": ")" + type +
                     R"(", "shape": [2], "data_offsets": [0, )" + std::to_string(data.size()) +
                     "]}}",
                 data);
}

TEST_CASE("floats of every width are converted, at any alignment") {
  const Floats expected = {1.5, -2};
  CHECK(read(pair_of("F32", bytes_of(expected)), {2}) == expected);
  CHECK(read(pair_of("F64", bytes_of<double>({1.5, -2})), {2}) == expected);
  CHECK(read(pair_of("F16", bytes_of<uint16_t>({0x3E00, 0xC000})), {2}) == expected);
  CHECK(read(pair_of("BF16", bytes_of<uint16_t>({0x3FC0, 0xC000})), {2}) == expected);
}

TEST_CASE("a model outlives its net, its weights and their file") {
  const Model model = model_of(Net("net", pair_of("F32", bytes_of<float>({2, 3}))), DType::f32, {2},
                               [](const Tensor& x) { return x * x.net().weight("w", {2}); });
  CHECK(read_file("/proc/self/maps").find("w.safetensors") != std::string::npos);  // Not copied.
  fs::remove(scratch_path("w.safetensors"));
  CHECK(run(model, {10, 10}) == Floats{20, 30});
}

TEST_CASE("a damaged safetensors file is refused") {
  const auto refused = [](const std::string& entry, const std::string& phrase) {
    check_error(ErrorCode::invalid, {"w.safetensors", phrase},
                [&] { file_of(R"({"w": )" + entry + "}", "12345678"); });
  };
  refused("", "not a JSON object");
  refused("7", "no 'dtype'");
  refused(std::string(100000, '[') + std::string(100000, ']'), "no 'dtype'");
  refused(R"({"dtype": "F32", "shape": [-2], "data_offsets": [0, 8]})", "'shape'");
  refused(R"({"dtype": "F32", "shape": [2], "data_offsets": [8, 0]})", "not a range");
  refused(R"({"dtype": "F32", "shape": [2], "data_offsets": [4, 12]})", "past the end");
  refused(R"({"dtype": "F32", "shape": [3], "data_offsets": [0, 8]})", "tensor 'w'");
  refused(R"({"dtype": "F32", "shape": [4611686018427387906], "data_offsets": [0, 8]})", "'w'");
  check_error(ErrorCode::unsupported, {"'w'", "F8_E4M3"},
              [] { read(pair_of("F8_E4M3", "12"), {2}); });
  check_error(ErrorCode::invalid, {"absent", "No such file"}, [] { safetensors("absent"); });

  pair_of("F32", "12345678");
  const std::string whole = read_file(scratch_path("w.safetensors"));
  for (size_t length = 0; length < whole.size(); ++length) {
    write_file(scratch_path("cut"), whole.substr(0, length));
    check_error(ErrorCode::invalid, {"cut"}, [] { safetensors(scratch_path("cut")); });
  }
}

TEST_CASE("weights come from a directory of .npy files") {
  const fs::path directory = scratch_path("weights");
  fs::create_directory(directory);
  write_file(directory / "fc.weight.npy",
             NpyFile::header({DType::f64, {1, 2}}) + bytes_of<double>({2, 3}));
  write_file(directory / "fc.bias.npy", NpyFile::header({DType::f32, {1}}) + bytes_of<float>({5}));
  write_file(directory / "w.npy", "a pickle");
  const Weights weights = npy_directory(directory);
  CHECK(result_of(Dense{"fc", 1}, {1, 2}, {10, 100}, weights) == Floats{325});
  check_error(ErrorCode::invalid, {"w.npy", "not a .npy file"}, [&] { read(weights, {1}); });
  check_error(ErrorCode::invalid, {"absent", "No such file"}, [] { npy_directory("absent"); });
}

TEST_CASE("seeded weights depend on the seed and the name, and on nothing else") {
  CHECK(read(seeded(1), {3}) == Floats{-0.654589176F, 0.134764791F, -0.725126624F});
  CHECK(read(seeded(1), {3}) != read(seeded(2), {3}));
  CHECK(read(seeded(1), {3}) != read(seeded(1), {3}, "v"));
}

TEST_CASE("integer weights come with their scales, for quantised layers and float ones") {
  std::map<std::string, Array> stored = {
      {"fc.weight", {{2, 1}, std::vector<uint8_t>{130, 7}}},
      {"fc.weight_scale", {{2, 1}, {0.5, 2}}},
      {"fc.weight_zero_point", {{2}, std::vector<int64_t>{128, 10}}},
      {"fc.bias", {{2}, {4, 8}}}};
  const auto in_integers = [&] {
    const Dense layer = {.name = "fc", .units = 2, .encoding = Encoding{}};
    const Model model = model_of(Net("net", arrays(stored)), Encoding{.scale = 2}, {1, 1}, layer);
    return run<int8_t, int8_t>(model, {3});
  };
  CHECK(result_of(Dense{"fc", 2}, {1, 1}, {6}, arrays(stored)) == Floats{10, -28});
  CHECK(in_integers() == Int8s{10, -28});
  stored.at("fc.bias") = {{2}, std::vector<int32_t>{4, 2}};
  CHECK(in_integers() == Int8s{10, -28});
  stored.at("fc.bias") = {{2}, {1e10, 0}};
  check_error(ErrorCode::invalid, {"'fc'", "channel 0", "does not fit"}, in_integers);
  stored.at("fc.weight_scale") = {{3}, {1, 1, 1}};
  check_error(ErrorCode::invalid, {"'fc.weight_scale' has 3", "or 2"}, in_integers);
}

TEST_CASE("float weights get a scale for each channel, which leaves room for its bias") {
  const Weights weights =
      arrays({{"fc.weight", {{4, 1}, {1000, 0.1F, 1e-12F, 0}}}, {"fc.bias", {{4}, {0, 0, 50, 0}}}});
  const auto with = [&](WeightScales scales) {
    const Dense layer = {.name = "fc", .units = 4, .encoding = Encoding{}, .weight_scales = scales};
    return run<int8_t, int8_t>(model_of(Net("net", weights), Encoding{}, {1, 1}, layer), {100});
  };
  CHECK(with(WeightScales::per_channel) == Int8s{127, 10, 50, 0});
  CHECK(with(WeightScales::per_tensor) == Int8s{127, 0, 47, 0});
}

TEST_CASE("a weight that is missing, or of the wrong shape or type, is explained") {
  const Weights weights = arrays({{"encoder.weight", {{2, 3}, Floats(6)}},
                                  {"module.head.weight", {{2, 3}, Floats(6)}},
                                  {"bytes.weight", {{2, 3}, Int8s(6)}}});
  const auto refused = [&](const Dense& layer, const Shape& shape, const std::string& phrase) {
    check_error(ErrorCode::invalid, {"node '" + layer.name, phrase},
                [&] { model_of(Net("net", weights), DType::f32, shape, layer); });
  };
  refused({"encodr", 2}, {1, 3}, "no weight 'encodr.weight' (2x3) in the arrays");
  refused({"encodr", 2}, {1, 3}, "nearest names are 'encoder.weight'");
  refused({"head", 2}, {1, 3}, "nearest names are 'module.head.weight'");
  refused({"encoder", 2, true}, {1, 3}, "no weight 'encoder.bias'");
  refused({"encoder", 4}, {1, 3}, "has the shape 2x3, but 4x3 is needed");
  refused({"encoder", 3}, {1, 2}, "PyTorch's order");
  refused({"bytes", 2}, {1, 3}, "is i8; it must be floating point");
  check_error(ErrorCode::invalid, {"is i8, but u8 is needed"},
              [&] { Net("net", weights).weight("bytes.weight", {2, 3}, DType::u8); });
  check_error(ErrorCode::invalid, {"'w'", "no weights"}, [] { read({}, {1}); });
  check_error(ErrorCode::invalid, {"needs 6 elements, but has 1"}, [] { Array({2, 3}, {1}); });
}

}  // namespace
}  // namespace inlay::testing
