// What a session does to the process's memory.

#include <doctest/doctest.h>

#include <atomic>
#include <cstddef>
#include <fstream>
#include <string>

#include "inlay/inlay.h"
#include "tests/api/saved_network.h"

namespace {
std::atomic<int64_t> allocations = 0;
}

// Every allocation in the process, by any thread and by `new` too, passes through one of these.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void* __libc_malloc(size_t size);
void* __libc_memalign(size_t alignment, size_t size);

void* malloc(size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

void* aligned_alloc(size_t alignment, size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace inlay::testing {
namespace {

constexpr int64_t kMiB = 1 << 20;

// `kind` is "RssAnon:" or "RssFile:".
int64_t resident_bytes(const std::string& kind) {
  std::ifstream status("/proc/self/status");
  int64_t kibibytes = 0;
  for (std::string word; status >> word && word != kind;) continue;
  status >> kibibytes;
  return kibibytes << 10;
}

TEST_CASE("run() allocates nothing, even the first time") {
  const Model model = Model::load(saved_segmenter());
  for (const PlanOptions& choice :
       {PlanOptions{.threads = 1}, PlanOptions{.threads = 3},
        PlanOptions{.methods = {{"deconv", "gemm"}, {"conv", "im2col"}}},
        PlanOptions{.backend = Backend::reference}}) {
    PlanOptions options = choice;
    options.shapes["image"] = {1, 3, 64, 64};
    Session session(model.plan(options));
    const Floats image(size_t{3} * 64 * 64, 0.5F);
    Floats mask(size_t{2} * 64 * 64);

    const int64_t before_prepare = allocations;
    session.prepare();
    const int64_t before_runs = allocations;
    for (int i = 0; i < 3; ++i) session.run({image}, {mask});
    const int64_t after_runs = allocations;
    CHECK(before_runs > before_prepare);  // The counter works.
    CHECK(after_runs == before_runs);
  }
}

TEST_CASE("weights are held once: packed in prepare(), shared by sessions, and gone with them") {
  Network net;
  graph::ValueId y = net.input({1, 512, 2, 2});
  for (int layer = 0; layer < 4; ++layer) y = net.conv(y, 512, 3);
  net.output(y);
  const std::filesystem::path path = save(net, "heavy.inlay");
  constexpr int64_t kWeights = 36 * kMiB;
  constexpr int64_t kSlack = 3 * kMiB;

  const int64_t anonymous = resident_bytes("RssAnon:");
  const int64_t mapped = resident_bytes("RssFile:");
  const auto check_holds = [&](int64_t packed) {
    CHECK(resident_bytes("RssAnon:") - anonymous > packed - kSlack);
    CHECK(resident_bytes("RssAnon:") - anonymous < packed + kSlack);
    CHECK(resident_bytes("RssFile:") - mapped < kSlack);
  };

  const Model model = Model::load(path);
  const Plan plan = model.plan();
  CHECK(plan.report().memory.weights_bytes / kMiB == kWeights / kMiB);
  check_holds(0);
  {
    Session first(plan);
    first.prepare();
    check_holds(kWeights);
    Session second(model.plan({.threads = 1}));
    second.prepare();
    check_holds(kWeights);
  }
  check_holds(0);
}

TEST_CASE("a new shape keeps the packed weights, and memory is flat over many") {
  Network net;
  const graph::ValueId x = net.graph.add_input("x", {DType::f32, {1, 512, 1, "width"}});
  net.output(net.add(graph::Conv{}, {x, net.constant({512, 512, 1, 1})}));
  const std::filesystem::path path = save(net, "wide.inlay");
  Session session(Model::load(path).plan({.shapes = {{"x", {1, 512, 1, 100}}}, .threads = 2}));
  const auto run = [&] {
    const Sizes sizes = {1, 512, 1, 100};
    const Floats ones(element_count(sizes), 1);
    Floats sums(ones.size());
    session.run({{ones.data(), DType::f32, sizes}}, {sums});
    return sums;
  };
  const Floats before = run();

  // Were the weights ever packed again, they would be read from this.
  std::fstream(path).seekp(kMiB / 2) << std::string(kMiB / 4, '\0');
  const auto try_widths = [&](int count) {
    for (int i = 0; i < count; ++i) {
      session.reshape({{"x", {1, 512, 1, 101 + i * 37 % 600}}});
      session.prepare();
    }
    return resident_bytes("RssAnon:");
  };
  const int64_t settled = try_widths(50);
  CHECK(try_widths(2000) - settled < kMiB / 2);
  CHECK(run() == before);
}

}  // namespace
}  // namespace inlay::testing
