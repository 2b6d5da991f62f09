// The real program, end to end.

#include <doctest/doctest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "inlay/npy_file.h"
#include "tests/cli/fixtures.h"
#include "tests/support/files.h"

namespace inlay::testing {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;
using doctest::Approx;
using Json = nlohmann::json;

// NOLINTBEGIN(bugprone-throwing-static-initialization): that would only fail the test.
// split.onnx copies its picture "image" to "same", and the first channel to "mask".
// subtract.onnx computes c = a - b, all 2x3x4.
// quantized.json takes an int8 picture in steps of 1/256, and gives it as uint8 and as f16.
// classifier.onnx scales "image" by 1, 0.1 and 3 into "features", whose means are its "scores".
const std::string kClassifier = fixture("classifier.onnx");
const std::string kQuantized = fixture("quantized.json");
const std::string kSplit = fixture("split.onnx");
const std::string kSubtract = fixture("subtract.onnx");
const std::string kPicture = fixture("colour.png");
const std::string kRamp = fixture("ramp.npy");
// NOLINTEND(bugprone-throwing-static-initialization)

struct Outcome {
  int code = 0;
  std::string out;
  std::string err;
};

// An empty working directory for the program.
class Workspace {
 public:
  Workspace() {
    fs::remove_all(directory_);
    fs::create_directory(directory_);
  }

  std::string path(const std::string& name) const { return directory_ / name; }

  Outcome inlay(const Arguments& arguments) const {
    const auto quote = [](const std::string& word) { return " '" + word + "'"; };
    std::string command = "cd" + quote(directory_) + " &&" + quote(fs::absolute("tools/cli/inlay"));
    for (const std::string& argument : arguments) command += quote(argument);
    // NOLINTNEXTLINE(bugprone-command-processor): the shell is wanted, for its redirections.
    const int status = std::system((command + " >../out 2>../err").c_str());
    return {WEXITSTATUS(status), read_file(scratch_path("out")), read_file(scratch_path("err"))};
  }

  std::string succeed(const Arguments& arguments) const {
    const Outcome outcome = inlay(arguments);
    CHECK(outcome.err == "");
    REQUIRE(outcome.code == 0);
    return outcome.out;
  }

  Json json(Arguments arguments) const {
    arguments.emplace_back("--json");
    return Json::parse(succeed(arguments));
  }

  // The program fails with one message, leaves old.npy and old.inlay alone, and adds no file.
  void check_failure(int code, const Arguments& phrases, const Arguments& arguments) const {
    for (const char* name : {"old.npy", "old.inlay"}) write_file(path(name), "precious");
    const auto files = std::distance(fs::directory_iterator(directory_), {});
    const Outcome outcome = inlay(arguments);
    INFO("the message is: ", outcome.err);
    CHECK(outcome.code == code);
    CHECK(outcome.out == "");
    CHECK(outcome.err.starts_with("inlay: "));
    CHECK(outcome.err.find("\ninlay: ") == std::string::npos);
    for (const std::string& phrase : phrases) {
      CHECK_MESSAGE(outcome.err.find(phrase) != std::string::npos, "it lacks: ", phrase);
    }
    for (const char* name : {"old.npy", "old.inlay"}) CHECK(read_file(path(name)) == "precious");
    CHECK(std::distance(fs::directory_iterator(directory_), {}) == files);
  }

 private:
  fs::path directory_ = scratch_path("workspace");
};

bool has(const std::string& text, const std::string& phrase) {
  return text.find(phrase) != std::string::npos;
}

TEST_CASE_FIXTURE(Workspace, "run matches files to inputs by name, then in order") {
  fs::copy_file(fixture("ramp_fortran.npy"), path("größe = 1.NPY"));
  succeed({"run", kSubtract, "-i", kRamp, "größe = 1.NPY", "-o", "./zero=0.npy"});
  CHECK(read_values<float>(path("zero=0.npy")) == std::vector<float>(24, 0));

  const Json report =
      json({"run", kSubtract, "-i", kRamp, "-i", "a=zero=0.npy", "-o", "c=negative.npy"});
  CHECK(read_values<float>(path("negative.npy"))[23] == -5.75);
  CHECK(report["outputs"] == Json::parse(R"([{"name": "c", "dtype": "f32", "shape": [2, 3, 4],
                                              "path": "negative.npy"}])"));
}

TEST_CASE_FIXTURE(Workspace, "an archive gives inputs by name or in order, and takes outputs") {
  const auto last_of = [&](Arguments inputs) {
    inputs.insert(inputs.begin(), {"run", kSubtract, "-o", "c.npy", "-i"});
    succeed(inputs);
    return read_values<float>(path("c.npy")).back();
  };
  CHECK(last_of({fixture("named.npz")}) == 2 * 5.75);
  CHECK(last_of({fixture("deflated.npz")}) == 5.75);
  CHECK(last_of({fixture("named.npz"), "b=c.npy"}) == 2 * 5.75);

  succeed({"run", kSplit, "-i", kPicture, "-o", "both.npz"});
  CHECK(NpyFile::arrays_in(path("both.npz")) == Arguments{"same", "mask"});
  CHECK(NpyFile(path("both.npz"), "mask").sizes() == Sizes{1, 1, 6, 8});
  check_failure(2, {"no array for input 'image'", "same, mask"},
                {"run", kSplit, "-i", "both.npz", "-o", "old.npy"});
  succeed({"run", kSplit, "-i", kPicture, "-o", "same=one.npz"});
  succeed({"run", kSplit, "-i", "one.npz", "-o", "same.png"});
  CHECK(read_levels(path("same.png")) == read_levels(kPicture));
}

TEST_CASE_FIXTURE(Workspace, "run takes many files of any sizes, and goes on past a bad one") {
  const std::string grey = fixture("grey.png");
  const Json report = json({"run", kSplit, "-i", kPicture, grey, "-o", "{} copy.png"});
  CHECK(report["runs"][1]["input"] == grey);
  CHECK(read_levels(path("colour copy.png")) == read_levels(kPicture));
  CHECK(read_levels(path("grey copy.png")) == read_levels(grey));

  const Outcome outcome = inlay({"run", kSplit, "-i", kRamp, "absent.jpg", grey, "-o", "{}.png"});
  CHECK(outcome.code == 2);
  CHECK(has(outcome.err, "2 of 3 inputs failed:\n  " + kRamp + ": input 'image' must be"));
  CHECK(read_levels(path("grey.png")) == read_levels(grey));

  check_failure(2, {"out/{}.npy"}, {"run", kSplit, "-i", kPicture, grey, "-o", "old.npy"});
  check_failure(2, {"both be written to grey.npy"},
                {"run", kSplit, "-i", grey, fixture("grey.jpg"), "-o", "{}.npy"});
  check_failure(2, {"replace an input"}, {"run", kSplit, "-i", "grey.png", "-o", "{}.png"});
  fs::copy_file(kRamp, path("a.npy"));
  fs::copy_file(kRamp, path("a_a.npy"));
  check_failure(2, {"a_a.npy would replace an input"},
                {"run", kSubtract, "-i", "a.npy", "a_a.npy", "-o", "{}_{}.npy"});
  check_failure(2, {"only `inlay run`"}, {"bench", kSplit, "-i", kPicture, grey});
}

TEST_CASE_FIXTURE(Workspace, "run prints the top classes, with their labels") {
  // The picture's mean levels are 115, 120 and 130.
  write_file(path("labels.txt"), "red\ngreen\nblue\n");
  const Arguments arguments = {"run",     kClassifier, "--labels", "labels.txt",
                               "--scale", "1",         "-i",       kPicture};
  CHECK(succeed(arguments) ==
        kPicture + "\n  390.0000  2  blue\n  115.0000  0  red\n   12.0000  1  green\n");
  const Json classes =
      json({"run", kClassifier, "--top", "1", "-i", kPicture})["runs"][0]["classes"];
  CHECK(classes.size() == 1);
  CHECK(classes[0]["index"] == 2);

  write_file(path("labels.txt"), "green\nblue\n");
  check_failure(2, {"2 line(s)", "3 classes", "background"}, arguments);
  check_failure(2, {"1x3x6x8", "no top classes"}, {"run", kSplit, "--top", "1", "-i", kPicture});
  check_failure(2, {"-o FILE", "--top"}, {"run", kSplit, "-i", kPicture});
}

TEST_CASE_FIXTURE(Workspace, "an inner tensor is written by its name or its node's") {
  succeed({"run", kClassifier, "-i", kPicture, "--scale", "1", "-o", "features=f.npy", "pool=p.npy",
           "scores.npy"});
  CHECK(read_values<float>(path("f.npy")).back() == 300);
  CHECK(read_values<float>(path("p.npy")) == read_values<float>(path("scores.npy")));
  CHECK(json({"inspect", kClassifier, "--tensors"})["tensors"][1]["name"] == "means");
  check_failure(2, {"'feature'; the nearest names are 'features'"},
                {"run", kClassifier, "-i", kPicture, "-o", "feature=old.npy"});
}

TEST_CASE_FIXTURE(Workspace, "verify names the first layer that is off by more than it may be") {
  const Json report = json({"verify", kClassifier, "--shape", "1x3x40x50"});
  CHECK(report["agrees"] == true);
  CHECK(report["layers"][0]["name"] == "mixer");
  CHECK(report["outputs"][0]["difference"] < 1e-5);
  CHECK(json({"verify", kQuantized, "-i", kPicture})["agrees"] == true);

  // The reference sums in double, so no real convolution agrees with it exactly.
  const Outcome outcome = inlay({"verify", fs::absolute("examples/upscaler/upscaler.onnx"),
                                 "--shape", "1x3x20x30", "--tolerance", "0"});
  CHECK(outcome.code == 5);
  CHECK(has(outcome.err, "layer '/0/Conv' (conv, method "));
  CHECK(has(outcome.out, "DIFFERS"));
}

TEST_CASE_FIXTURE(Workspace, "a picture passes through either back end unchanged") {
  for (const std::string backend : {"cpu", "reference"}) {
    succeed({"run", kSplit, "-i", kPicture, "-o", "same.png", "--backend", backend, "--threads",
             "2", "--channel-order", "ycbcr", "--scale", "1/128"});
    CHECK(read_levels(path("same.png")) == read_levels(kPicture));
  }
}

TEST_CASE_FIXTURE(Workspace, "an input's mean and deviation stay out of the output pictures") {
  // The first blue levels are 100 and 160.
  Arguments arguments = {"run",
                         kSplit,
                         "-i",
                         kPicture,
                         "-o",
                         "mask=mask.png",
                         "same=same.npy",
                         "--channel-order",
                         "bgr",
                         "--mean",
                         "0.4,0,0",
                         "--deviation",
                         "0.5"};
  succeed(arguments);
  CHECK(read_values<float>(path("same.npy"))[1] == Approx((160 / 255.0 - 0.4) / 0.5));
  CHECK(read_levels(path("mask.png"), 1)[0] == 0);
  CHECK(read_levels(path("mask.png"), 1)[1] == 116);

  arguments.insert(arguments.end(), {"--output-mean", "0.4", "--output-deviation", "0.5"});
  succeed(arguments);
  CHECK(read_levels(path("mask.png"), 1)[0] == 100);
}

TEST_CASE_FIXTURE(Workspace, "--resize stretches a picture to --shape") {
  succeed({"run", kSplit, "-i", kPicture, "-o", "small.png", "--shape", "1x3x9x5", "--resize"});
  CHECK(largest_difference(read_levels(path("small.png")),
                           read_levels(fixture("colour_9x5.npy"))) <= 1);
}

TEST_CASE_FIXTURE(Workspace, "a picture passes through quantised and f16 tensors unchanged") {
  succeed({"run", kQuantized, "-i", kPicture, "-o", "same.png", "half.png", "--scale", "1/256"});
  CHECK(read_levels(path("same.png")) == read_levels(kPicture));
  CHECK(read_levels(path("half.png")) == read_levels(kPicture));
}

TEST_CASE_FIXTURE(Workspace, "arrays hold stored numbers, unless real ones are asked for") {
  succeed(
      {"run", kQuantized, "-i", kPicture, "-o", "real.npy", "--scale", "1/256", "--dequantize"});
  CHECK(read_values<float>(path("real.npy"))[2] == 100.0 / 256);
  succeed({"run", kQuantized, "-i", "real.npy", "-o", "bytes.npy", "--quantize"});
  CHECK(read_values<uint8_t>(path("bytes.npy")) == read_levels(kPicture));

  check_failure(2, {"holds f32", "--quantize"},
                {"run", kQuantized, "-i", "real.npy", "-o", "old.npy"});
  check_failure(2, {"holds u8", "'image' is i8", "uint8 bytes are never taken for int8"},
                {"run", kQuantized, "-i", "bytes.npy", "-o", "old.npy", "--quantize"});
}

TEST_CASE_FIXTURE(Workspace, "inspect and plan show quantisation, and bench takes it") {
  CHECK(has(succeed({"inspect", kQuantized}), "quantised (scale 0.00390625, zero point -128)"));
  const Arguments plan = {"plan", kQuantized, "--shape", "1x2x2x3"};
  CHECK(has(succeed(plan), "same  u8 1x2x2x3 quantised (scale 0.00390625, zero point 0)"));
  CHECK(json(plan)["inputs"][0]["quantization"] ==
        Json::parse(R"({"scales": [0.00390625], "zero_points": [-128], "axis": 0})"));
  CHECK(json({"bench", kQuantized, "--shape", "1x2x2x3", "--runs", "1"})["runs"] == 1);
}

TEST_CASE_FIXTURE(Workspace, "a converted model is the same model") {
  succeed({"convert", kSplit, "-o", "split.json"});
  succeed({"convert", "split.json", "-o", "split.inlay"});
  succeed({"run", "split.inlay", "-i", kPicture, "-o", "same.png"});
  CHECK(read_levels(path("same.png")) == read_levels(kPicture));

  const Json report = json({"inspect", "split.inlay"});
  CHECK(report["inputs"][0]["shape"] == Json::parse(R"([1, 3, "height", "width"])"));
  CHECK(report["outputs"][1]["name"] == "mask");
  CHECK(report["operators"]["conv"] == 2);
  CHECK(report["parameters"] == 12);
  CHECK(has(succeed({"inspect", kSplit}), "image  f32 1x3x{height}x{width}"));
}

TEST_CASE_FIXTURE(Workspace, "plan shows the forced method, the memory, and names as text") {
  const Arguments arguments = {"plan",     "--shape",     "image=1x3x16x16",
                               "--method", "conv=im2col", kSplit};
  const Json plan = json(arguments);
  int convolutions = 0;
  for (const Json& step : plan["steps"]) {
    if (step["op"] != "conv") continue;
    ++convolutions;
    CHECK(step["method"] == "im2col");
    CHECK(step["rejected"][0].contains("reason"));
  }
  CHECK(convolutions == 2);
  const Json& memory = plan["memory"];
  CHECK(memory["total_bytes"] ==
        memory["weights_bytes"].get<int>() + memory["arena_bytes"].get<int>());
  CHECK(has(succeed(arguments), R"(pick\x1b[2J)"));
}

TEST_CASE_FIXTURE(Workspace, "bench reports its runs, their steps and a trace of both") {
  const Json report = json({"bench", kSplit, "--shape", "1x3x32x32", "--runs", "3", "--warmup", "1",
                            "--threads", "1", "--profile", "--trace", "trace.json"});
  CHECK(report["runs"] == 3);
  for (const char* key : {"load_ms", "plan_ms", "prepare_ms", "first_run_ms", "min_ms"}) {
    CHECK(report.at(key) > 0);
  }
  CHECK(report["min_ms"] <= report["median_ms"]);
  CHECK(report["start_rss_bytes"] > 1 << 20);
  CHECK(report["peak_rss_bytes"] >= report["start_rss_bytes"]);

  double share = 0;
  int flops = 0;
  for (const Json& step : report["profile"]) {
    share += step["share"].get<double>();
    flops += step["flops"].get<int>();
  }
  CHECK(share == Approx(1));
  CHECK(flops == 2 * 12 * 32 * 32);

  // Load, plan, prepare, the first run and the warm-up; then each run with its steps.
  const Json trace = Json::parse(read_file(path("trace.json")));
  CHECK(trace["traceEvents"].size() == 5 + 3 * (1 + report["profile"].size()));
}

TEST_CASE_FIXTURE(Workspace, "demo needs no file, and doubles any picture") {
  CHECK(has(succeed({"demo"}), "lower bound"));
  CHECK(read_levels(path("inlay-demo.png")).size() ==
        4 * read_levels("examples/upscaler/sample.png").size());
  CHECK(has(succeed({"demo", kPicture, "-o", "large.jpg"}), "Upscaled 8x6 to 16x12"));
}

TEST_CASE_FIXTURE(Workspace, "demo writes its page beside the picture, or where it is told") {
  fs::create_directory(path("out"));
  CHECK(json({"demo", kPicture, "-o", "out/large.png"})["page"] == "out/inlay-demo.html");
  CHECK(read_file(path("out/inlay-demo.html")).starts_with("<!doctype html>"));
  CHECK(has(succeed({"demo", kPicture, "--html", "plan.html"}), "Open plan.html"));
  CHECK(!fs::exists(path("inlay-demo.html")));
}

TEST_CASE_FIXTURE(Workspace, "a page is not written if the still cannot be") {
  for (const char* command : {"plan", "bench"}) {
    check_failure(2, {"absent/plan.svg"},
                  {command, kSubtract, "--html", "old.npy", "--svg", "absent/plan.svg"});
  }
}

TEST_CASE_FIXTURE(Workspace, "devices lists instruction sets that plan accepts") {
  const Json name = json({"devices"})["cpu"]["instruction_sets"].back();
  CHECK(json({"plan", kSubtract, "--instruction-set", name})["instruction_set"] == name);
}

TEST_CASE_FIXTURE(Workspace, "without an OpenCL device, the program says what to install") {
  setenv("OCL_ICD_VENDORS", "no-such-driver.so", /*replace=*/1);
  CHECK(json({"devices"})["opencl"].empty());
  CHECK(has(succeed({"devices"}), "install"));
  check_failure(1, {"OpenCL", "install"}, {"plan", kSubtract, "--backend", "opencl"});
}

TEST_CASE_FIXTURE(Workspace, "a missing, damaged or unsupported model is refused") {
  const auto check_model = [&](int code, const Arguments& phrases, const std::string& model) {
    check_failure(code, phrases, {"run", model, "-i", kRamp, "-o", "old.npy"});
    check_failure(code, phrases, {"convert", model, "-o", "old.inlay"});
    check_failure(code, phrases, {"inspect", model});
  };
  check_model(2, {"absent.onnx", "No such file"}, "absent.onnx");
  check_model(3, {"Det", "RandomNormalLike"}, fixture("unsupported.onnx"));

  succeed({"convert", kSplit, "-o", "cut.inlay"});
  fs::resize_file(path("cut.inlay"), fs::file_size(path("cut.inlay")) / 2);
  check_model(2, {"cut.inlay"}, "cut.inlay");
  write_file(path("cut.onnx"), read_file(kSplit).substr(0, 100));
  check_model(2, {"cut.onnx"}, "cut.onnx");
}

TEST_CASE_FIXTURE(Workspace, "a wrong input is refused") {
  const auto check_input = [&](const Arguments& phrases, const Arguments& rest) {
    Arguments arguments = {"run", kSplit, "-o", "old.npy"};
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    check_failure(2, phrases, arguments);
  };
  check_input({"image", "2x3x4", "1x3x{height}x{width}"}, {"-i", kRamp});
  check_input({"image", "i32", "f32"}, {"-i", fixture("i32.npy")});
  check_input({"absent.png", "No such file"}, {"-i", "absent.png"});
  check_input({"no input 'imago'", "'image'"}, {"-i", "imago=" + kPicture});
  check_input({"-i image=FILE"}, {});
  check_input({"--resize"}, {"-i", kPicture, "--shape", "1x3x9x5"});
  check_input({"2x3x4", "--shape says 1x3x9x5"}, {"-i", kRamp, "--shape", "1x3x9x5"});
}

TEST_CASE_FIXTURE(Workspace, "one bad output leaves the others as they were") {
  const auto check_second = [&](int code, const std::string& phrase, const std::string& second) {
    check_failure(code, {phrase}, {"run", kSplit, "-i", kPicture, "-o", "old.npy", second});
  };
  check_second(2, "must end in", "mask.bmp");
  check_second(2, "No such file", "absent/mask.png");
  check_second(2, "two outputs", "./old.npy");
  fs::create_symlink("/dev/full", path("full.png"));
  check_second(1, "No space left", "full.png");
}

TEST_CASE_FIXTURE(Workspace, "pack adds offsets, or says why the buffers do not fit") {
  write_file(path("in.csv"), "id,lower,upper,size\na,0,2,1024\nb,1,3,512\nc,2,4,1024\n");
  CHECK(has(succeed({"pack", "in.csv", "-o", "out.csv"}), "1536  bytes, the least possible"));
  CHECK(read_file(path("out.csv")) ==
        "id,lower,upper,size,offset\na,0,2,1024,0\nb,1,3,512,1024\nc,2,4,1024,0\n");
  CHECK(json({"pack", "in.csv", "--capacity", "1.5KiB", "-o", "out.csv"})["arena_bytes"] == 1536);
  check_failure(4, {"cannot fit in 1535", "1536 are alive"},
                {"pack", "in.csv", "--capacity", "1535", "-o", "old.npy"});

  // Four bytes are alive at every time, yet no placement has fewer than five.
  write_file(path("in.csv"),
             "lower,upper,size\n0,1,2\n0,2,2\n1,3,1\n1,4,1\n2,3,1\n2,4,1\n3,5,2\n4,5,2\n");
  check_failure(4, {"cannot fit in 4", "ruled out every placement", "found takes 5"},
                {"pack", "in.csv", "--capacity", "4", "-o", "old.npy"});

  write_file(path("in.csv"), "lower,upper,size\n0,1,big\n");
  check_failure(2, {"in.csv: line 2", "'big'"}, {"pack", "in.csv", "-o", "old.npy"});
  check_failure(2, {"absent.csv", "No such file"}, {"pack", "absent.csv", "-o", "old.npy"});
}

TEST_CASE_FIXTURE(Workspace, "bad usage is refused, and help is not") {
  check_failure(2, {"inlay --help"}, {});
  check_failure(2, {"walk"}, {"walk"});
  check_failure(2, {"MODEL", "inlay plan --help"}, {"plan"});
  check_failure(2, {"--runs", "at least 1"}, {"bench", kSubtract, "--runs", "0"});
  check_failure(2, {"cpu|opencl|reference"}, {"plan", kSubtract, "--backend", "abacus"});
  check_failure(2, {"image"}, {"plan", kSplit});
  check_failure(2, {".inlay or .json"}, {"convert", kSplit, "-o", "old.npy"});
  CHECK(has(succeed({"run", "--help"}), "--channel-order"));
}

}  // namespace
}  // namespace inlay::testing
