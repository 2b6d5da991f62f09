#include <doctest/doctest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "base/arithmetic.h"
#include "base/bytes.h"
#include "base/logging.h"
#include "inlay/output_file.h"
#include "inlay/types.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace inlay::testing {
namespace {

namespace fs = std::filesystem;

void replace(const fs::path& path, const std::string& text) {
  OutputFile file(path);
  file.write(std::as_bytes(std::span(text)));
  file.commit();
}

TEST_CASE("division rounds in the stated direction on both sides of zero") {
  CHECK(floor_div(-1, 3) == -1);
  CHECK(floor_div(5, 3) == 1);
  CHECK(ceil_div(-4, 3) == -1);
  CHECK(ceil_div(4, 3) == 2);
  CHECK(round_up(64, 64) == 64);
}

TEST_CASE("shapes print, and impossible ones are refused") {
  CHECK(to_string(TensorType{DType::f32, {1, "height", Dim{}}}) == "f32 1x{height}x?");
  CHECK(to_string(TensorType{DType::i8, {2}, Quantization{{0.1F}, {-3}}}) ==
        "i8 2 quantised (scale 0.1, zero point -3)");
  CHECK(to_string(TensorType{DType::i8, {5, 2}, Quantization{{1, 2}, {0, 0}, 1}}) ==
        "i8 5x2 quantised (2 scales along axis 1)");
  CHECK(element_count({4, 0, 2}) == 0);
  check_error(ErrorCode::invalid, {"3x-1"}, [] { element_count({3, -1}); });
  check_error(ErrorCode::invalid, {"cannot have"}, [] { element_count({1L << 32, 1L << 32}); });
}

TEST_CASE("mapped bytes stay readable after their pages are released") {
  write_file(scratch_path("mapped"), "0123456789");
  const Bytes part = Bytes::map(scratch_path("mapped")).slice(4, 3);
  part.release_pages();
  CHECK(std::string(reinterpret_cast<const char*>(part.data()), part.size()) == "456");
  check_error(ErrorCode::invalid, {"past the end"}, [&] { part.slice(2, 2); });
  check_error(ErrorCode::invalid, {"absent", "No such file"}, [] { Bytes::map("absent"); });
  check_error(ErrorCode::invalid, {"a pipe or a device"}, [] { Bytes::map("/dev/null"); });
}

TEST_CASE("an output file replaces the old one only on commit") {
  const fs::path directory = scratch_path("outputs");
  fs::create_directory(directory);
  write_file(directory / "result", "old");
  fs::permissions(directory / "result", fs::perms::owner_read | fs::perms::owner_write);
  const OutputFile unused(directory / "result");
  OutputFile(directory / "result").write(std::as_bytes(std::span("abandoned")));
  CHECK(read_file(directory / "result") == "old");
  CHECK(std::distance(fs::directory_iterator(directory), {}) == 1);

  fs::create_symlink("result", directory / "link");
  replace(directory / "link", "new");
  CHECK(fs::is_symlink(directory / "link"));
  CHECK(read_file(directory / "result") == "new");
  CHECK((fs::status(directory / "result").permissions() & fs::perms::all) ==
        (fs::perms::owner_read | fs::perms::owner_write));
  check_error(ErrorCode::invalid, {"cannot write"}, [&] { replace(directory / "no" / "a", ""); });
}

TEST_CASE("the log reaches the host's sink, from its level up") {
  std::vector<std::string> lines;
  set_log_sink([&](LogLevel, std::string_view line) { lines.emplace_back(line); }, LogLevel::info);
  log(LogLevel::debug, "hidden");
  log(LogLevel::warning, "shown {}");
  set_log_sink({});
  log(LogLevel::warning, "too late");
  CHECK(lines == std::vector<std::string>{"shown {}"});
}

}  // namespace
}  // namespace inlay::testing
