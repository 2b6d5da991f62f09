#include <doctest/doctest.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/support/errors.h"
#include "tools/cli/arguments.h"
#include "tools/cli/json_reports.h"
#include "tools/cli/terminal.h"
#include "tools/cli/text_reports.h"

namespace inlay::testing {
namespace {

using cli::Bindings;
using std::nullopt;

Bindings bind_three(const std::vector<std::string>& arguments) {
  const std::vector<TensorInfo> tensors = {{.name = "a"}, {.name = "a=b"}, {.name = "/c/d"}};
  return cli::bind_arguments(arguments, tensors, "input");
}

TEST_CASE("unnamed arguments fill the places that named ones leave") {
  CHECK(bind_three({"x", "a=y", "z"}) == Bindings{"y", "x", "z"});
  CHECK(bind_three({"/c/d=k=v.npy", "a=b=x"}) == Bindings{nullopt, "x", "k=v.npy"});
  CHECK(bind_three({"./rate=3.npy"}) == Bindings{"./rate=3.npy", nullopt, nullopt});
  check_error(ErrorCode::invalid, {"no input 'e'", "'a', 'a=b', '/c/d'", "./"},
              [] { bind_three({"e=x.npy"}); });
  check_error(ErrorCode::invalid, {"'a' is given twice"}, [] { bind_three({"a=x", "a=y"}); });
  check_error(ErrorCode::invalid, {"left for '4'"}, [] { bind_three({"1", "2", "3", "4"}); });
}

TEST_CASE("shapes and numbers are read whole or refused") {
  CHECK(cli::parse_sizes("1x3x640x480") == Sizes{1, 3, 640, 480});
  CHECK(cli::parse_sizes("scalar").empty());
  for (const std::string text : {"", "1x", "1,3", "1x-3", "1x3.5", "99999999999999999999"}) {
    check_error(ErrorCode::invalid, {"not a shape"}, [&] { cli::parse_sizes(text); });
  }
  CHECK(cli::parse_number("1/4") == 0.25);
  CHECK(cli::parse_numbers("-1,2.5e1") == std::vector<double>{-1, 25});
  for (const std::string text : {"1/0", "nan", "1/2/3", "0.5x"}) {
    check_error(ErrorCode::invalid, {"not a number"}, [&] { cli::parse_number(text); });
  }
}

TEST_CASE("a size is read in binary or decimal units") {
  const auto bytes = [](const std::string& text) { return cli::parse_bytes("--max-memory", text); };
  CHECK(bytes("65536") == 65536);
  CHECK(bytes("256MiB") == 268'435'456);
  CHECK(bytes("1.5 gib") == 1'610'612'736);
  CHECK(bytes("0.3KB") == 300);
  for (const std::string text : {"", "MiB", "0", "-1MB", "256M", "nan", "1e30GB"}) {
    check_error(ErrorCode::invalid, {"--max-memory takes a size"}, [&] { bytes(text); });
  }
}

TEST_CASE("names cannot control the terminal") {
  CHECK(cli::printable("größe 卷积 🙂") == "größe 卷积 🙂");
  CHECK(cli::printable("\x1b[2J\n\x7f") == R"(\x1b[2J\x0a\x7f)");
  CHECK(cli::printable("\xc2\x9b") == R"(\xc2\x9b)");
  CHECK(cli::printable("\xff.\xc0\xaf.\xe5\x8d") == R"(\xff.\xc0\xaf.\xe5\x8d)");
  CHECK(cli::printable_lines("a\r\nb") == "a\\x0d\nb");
}

TEST_CASE("JSON survives any name") {
  CHECK(cli::to_json(cli::ConvertReport{.path = "é\x1b\xff"}) ==
        "{\n  \"path\": \"\\u00e9\\u001b\\ufffd\"\n}\n");
}

TEST_CASE("a plan reads as a table, with its reasons and its distance from the bound") {
  const PlanReport plan = {
      .threads = 2,
      .instruction_set = "avx2",
      .steps = {{.name = "tête",
                 .op = "conv",
                 .nodes = {"tête", "relu"},
                 .method = "im2col",
                 .reason = "it is the cheapest",
                 .rejected = {{.method = "pointwise", .reason = "the kernel is 3x3"}},
                 .output = "f32 1x8x4x4 nhwc"}},
      .memory = {.weights_bytes = 512,
                 .arena_bytes = 3 << 19,
                 .lower_bound_bytes = 1 << 20,
                 .unshared_bytes = int64_t{5} << 30,
                 .total_bytes = (3 << 19) + 512}};
  CHECK(cli::to_text(plan) == R"(Steps (2 threads, avx2)
  #  operator  method  result            name
  0  conv      im2col  f32 1x8x4x4 nhwc  tête
               fuses tête, relu
               why: it is the cheapest
               not pointwise: the kernel is 3x3

Memory
  weights           512 B  as packed
  arena          1.50 MiB  activations and scratch, 50.0% above the lower bound
    lower bound  1.00 MiB  the most alive at once
    unshared     5.00 GiB  if no bytes were reused
  total          1.50 MiB  without inputs and outputs
)");
}

}  // namespace
}  // namespace inlay::testing
