// One session for many shapes, and one arena for many sessions.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "inlay/inlay.h"
#include "tests/api/saved_network.h"
#include "tests/support/errors.h"

namespace inlay::testing {
namespace {

std::map<std::string, Sizes> square(int64_t side) { return {{"image", {1, 3, side, side}}}; }

Plan plan_for(const Model& model, int64_t side) {
  return model.plan({.shapes = square(side), .threads = 2});
}

// The input states its sizes, so the session need not have them yet.
Floats segment(Session& session, int64_t side, const RunOptions& options = {}) {
  const Sizes sizes = {1, 3, side, side};
  const Floats image = Network().floats(element_count(sizes));
  Floats mask(2 * side * side);
  session.run({{image.data(), DType::f32, sizes}}, {mask}, options);
  return mask;
}

Floats fresh(const Model& model, int64_t side) {
  Session session(plan_for(model, side));
  return segment(session, side);
}

// Aligned for an arena, and full of NaNs.
class Memory {
 public:
  std::span<std::byte> first(size_t bytes) {
    return std::as_writable_bytes(std::span(lines_)).first(bytes);
  }

 private:
  struct alignas(Arena::kAlignment) Line {
    Line() { bytes.fill(0xff); }
    std::array<uint8_t, Arena::kAlignment> bytes{};
  };
  std::vector<Line> lines_ = std::vector<Line>(1 << 16);
};

TEST_CASE("a session follows its inputs' shapes, with the results of a fresh one") {
  const Model model = Model::load(saved_segmenter());
  for (const int64_t budget : {int64_t{0}, 64_MiB}) {
    Session session(model.plan({.shapes = square(8), .threads = 2, .max_memory = budget}));
    for (const int64_t side : {8, 40, 8, 2, 4, 6, 10, 12, 14, 16, 18, 20, 40, 8}) {
      CHECK(segment(session, side) == fresh(model, side));
      CHECK(session.plan().outputs()[0].type.shape == Shape{1, 2, side, side});
      CHECK(session.step_times().size() == session.plan().report().steps.size());
    }
  }
}

TEST_CASE("reshape tells the outputs' sizes, keeps the options, and remembers a few plans") {
  const Model model = Model::load(saved_segmenter());
  const Plan first = model.plan({.shapes = square(8), .threads = 3});
  Session session(first);
  const Plan second = session.reshape({{"image", {1, 3, 6, 10}}});
  CHECK(to_string(second.outputs()[0].type) == "f32 1x2x6x10");
  CHECK(second.report().threads == 3);
  CHECK(&session.reshape(square(8)).report() == &first.report());
  for (int64_t side = 10; side < 100; side += 2) session.reshape(square(side));
  CHECK(&session.reshape(square(8)).report() != &first.report());
}

TEST_CASE("a shape that cannot work leaves the session as it was") {
  const Model model = Model::load(saved_segmenter());
  Session session(plan_for(model, 8));
  check_error(ErrorCode::invalid, {"planned as 1x3x8x8, but has 1x3x7x7", "concat"},
              [&] { segment(session, 7); });
  check_error(ErrorCode::invalid, {"no input 'imago'"}, [&] { session.reshape({{"imago", {1}}}); });
  CHECK(to_string(session.plan().inputs()[0].type) == "f32 1x3x8x8");
  CHECK(segment(session, 8) == fresh(model, 8));
}

TEST_CASE("sessions of different models share an arena, which is as large as the largest needs") {
  const Model one = Model::load(saved_segmenter());
  const Model other = Model::load(saved_segmenter());
  const Arena arena;
  Session small(plan_for(one, 8), arena);
  Session large(plan_for(other, 48), arena);
  CHECK(arena.bytes() == 0);
  for (int round = 0; round < 2; ++round) {
    CHECK(segment(small, 8) == fresh(one, 8));
    CHECK(segment(large, 48) == fresh(one, 48));
  }
  CHECK(arena.bytes() == large.plan().report().memory.arena_bytes);

  const RunOptions meanwhile = {.progress = [&](double) { segment(small, 8); }};
  check_error(ErrorCode::invalid, {"in use", "in turn"}, [&] { segment(large, 48, meanwhile); });
  CHECK(segment(small, 8) == fresh(one, 8));
}

TEST_CASE("the caller's memory can be the arena, if it is fit to be") {
  const Model model = Model::load(saved_segmenter());
  const Plan plan = plan_for(model, 16);
  const size_t bytes = plan.arena_bytes();
  Memory memory;
  Session session(plan, Arena(memory.first(bytes)));
  CHECK(segment(session, 16) == fresh(model, 16));
  const auto untouched = [](std::byte byte) { return byte == std::byte{0xff}; };
  CHECK(!std::ranges::all_of(memory.first(bytes), untouched));
  CHECK(std::ranges::all_of(memory.first(2 * bytes).subspan(bytes), untouched));

  check_error(ErrorCode::invalid, {"needs an arena of", "has " + std::to_string(bytes)},
              [&] { segment(session, 32); });
  CHECK(segment(session, 8) == fresh(model, 8));
  check_error(ErrorCode::invalid, {"aligned to 64", "starts 8 past"},
              [&] { return Arena(memory.first(bytes).subspan(8)); });
  const std::span inside(reinterpret_cast<float*>(memory.first(bytes).data()), size_t{2} * 8 * 8);
  check_error(ErrorCode::invalid, {"overlaps the arena"},
              [&] { session.run({Floats(size_t{3} * 8 * 8)}, {inside}); });
}

}  // namespace
}  // namespace inlay::testing
