// The public API, as a program that embeds Inlay uses it.

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <span>
#include <stop_token>
#include <thread>
#include <vector>

#include "inlay/inlay.h"
#include "tests/api/saved_network.h"
#include "tests/support/errors.h"

namespace inlay::testing {
namespace {

Plan plan_for(const Model& model, int64_t side, int threads = 2) {
  return model.plan({.shapes = {{"image", {1, 3, side, side}}}, .threads = threads});
}

Floats segment(Session& session, int64_t side) {
  const Floats image = Network().floats(3 * side * side);
  Floats mask(2 * side * side);
  session.run({image}, {mask});
  return mask;
}

Floats segment(const Model& model, int64_t side, int threads = 2) {
  Session session(plan_for(model, side, threads));
  return segment(session, side);
}

TEST_CASE("a model describes itself, and a plan makes its shapes concrete") {
  const Model model = Model::load(saved_segmenter());
  CHECK(to_string(model.inputs().at(0).type) == "f32 1x3x{height}x{width}");
  CHECK(model.summary().operators.at("deconv") == 2);
  CHECK(model.summary().parameters == 432 + 144 + 4 + 512 + 720 + 42);  // The biases come last.
  CHECK(to_string(plan_for(model, 8).outputs().at(0).type) == "f32 1x2x8x8");
  check_error(ErrorCode::invalid, {"image"}, [&] { model.plan(); });
}

TEST_CASE("a model is the same from either form of the file, and from memory") {
  const Model model = Model::load(saved_segmenter());
  for (const char* name : {"copy.inlay", "copy.json"}) {
    model.save(scratch_path(name));
    const std::string bytes = read_file(scratch_path(name));
    CHECK(segment(Model::load(scratch_path(name)), 8) == segment(model, 8));
    CHECK(segment(Model::load(std::as_bytes(std::span(bytes))), 8) == segment(model, 8));
  }
}

TEST_CASE("a model can be saved over the file that it is mapped from") {
  const std::filesystem::path path = saved_segmenter();
  const Model model = Model::load(path);
  const Floats before = segment(model, 8);
  model.save(path);
  CHECK(segment(model, 8) == before);
  CHECK(segment(Model::load(path), 8) == before);
}

TEST_CASE("runs repeat exactly, whatever ran in between, and outlive their model") {
  const Floats fresh = segment(Model::load(saved_segmenter()), 40);
  std::vector<Session> sessions;
  {
    const Model model = Model::load(saved_segmenter());
    sessions.emplace_back(plan_for(model, 40));
    sessions.emplace_back(plan_for(model, 6));
  }
  CHECK(segment(sessions[0], 40) == fresh);
  segment(sessions[1], 6);
  CHECK(segment(sessions[0], 40) == fresh);
  CHECK(sessions[0].step_times().front().count() > 0);
}

TEST_CASE("eight threads can each load, plan, prepare and run at once") {
  const std::filesystem::path path = saved_segmenter();
  const Model shared = Model::load(path);
  const Floats serial = segment(Model::load(path), 48);
  std::array<Floats, 8> results;
  {
    std::vector<std::jthread> threads(results.size());
    for (size_t i = 0; i < results.size(); ++i) {
      threads[i] = std::jthread(
          [&, i] { results[i] = segment(i % 2 == 0 ? shared : Model::load(path), 48); });
    }
  }
  for (const Floats& result : results) CHECK(result == serial);
}

TEST_CASE("progress rises to 1 on the caller's thread, and a cancelled session runs again") {
  const Model model = Model::load(saved_segmenter());
  Session session(plan_for(model, 64));
  const Floats image(size_t{3} * 64 * 64);
  Floats mask(size_t{2} * 64 * 64);
  std::vector<double> shares;
  const auto note = [&, caller = std::this_thread::get_id()](double share) {
    CHECK(std::this_thread::get_id() == caller);
    shares.push_back(share);
  };
  session.run({image}, {mask}, {.progress = note});
  CHECK(shares.size() > 2);
  CHECK(std::ranges::is_sorted(shares));
  CHECK(shares.back() == 1);

  Session alone(plan_for(model, 64, 1));
  std::stop_source stop;
  int calls = 0;
  const RunOptions options = {.progress = [&](double) { calls += stop.request_stop() ? 1 : 100; },
                              .stop = stop.get_token()};
  check_error(ErrorCode::cancelled, {"cancelled"}, [&] { alone.run({image}, {mask}, options); });
  check_error(ErrorCode::cancelled, {"cancelled"}, [&] { session.run({image}, {mask}, options); });
  CHECK(calls == 1);
  CHECK(segment(session, 64) == segment(model, 64));
}

TEST_CASE("any inner tensor can be an output") {
  Net net("twice", seeded(1));
  const Tensor x = net.input("x", DType::f32, {1, 2});
  net.output("y", x << Relu{.name = "positive"} << Sigmoid{});
  const Model model = net.build();
  CHECK(model.tensors().front().name == "positive");

  const Model part = model.with_outputs({"positive"});
  CHECK(part.summary().operators.size() == 1);
  Floats positive(2);
  Session(part.plan()).run({Floats{-1, 3}}, {positive});
  CHECK(positive == Floats{0, 3});
  check_error(ErrorCode::invalid, {"'positiv'; the nearest names are 'positive'"},
              [&] { model.with_outputs({"y", "positiv"}); });
}

TEST_CASE("wrong tensors are refused, and the session goes on") {
  const Model model = Model::load(saved_segmenter());
  Session session(plan_for(model, 4));
  Floats image(48);
  Floats mask(32);
  const Sizes turned = {1, 4, 4, 3};
  const auto refused = [&](const char* phrase, InputView input, OutputView output) {
    check_error(ErrorCode::invalid, {phrase}, [&] { session.run({input}, {output}); });
  };
  refused("'image' must be f32, not u8", std::vector<uint8_t>(48), mask);
  refused("(48 elements), but has 47", Floats(47), mask);
  refused("but has 1x4x4x3", {image.data(), DType::f32, turned}, mask);
  refused("output 'mask' was planned as 1x2x4x4", image, std::span(mask).first(8));
  refused("overlaps input 'image'", image, std::span(image).last(32));
  check_error(ErrorCode::invalid, {"1 input(s), but 0"}, [&] { session.run({}, {mask}); });
  CHECK(segment(session, 4) == segment(model, 4));
}

}  // namespace
}  // namespace inlay::testing
