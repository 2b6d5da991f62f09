// Whole networks on a device: plans, fallback, the caller's own objects, the cache, and failures.

#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "inlay/inlay.h"
#include "ops/opencl/driver/queue.h"
#include "tests/api/saved_network.h"
#include "tests/ops/opencl/checks.h"
#include "tests/support/errors.h"
#include "tests/support/random_graph.h"

namespace inlay::testing {
namespace {

namespace fs = std::filesystem;
using graph::ValueId;
using ops::opencl::cl;
using ops::opencl::create;
using Words = std::vector<std::string>;

Words methods_of(const PlanReport& report) {
  Words methods;
  for (const StepReport& step : report.steps) methods.push_back(step.backend + " " + step.method);
  return methods;
}

// One small kernel: twice the input.
struct Doubler {
  Doubler() {
    const ValueId x = net.input({4, 8});
    net.output(net.binary(graph::Binary::Kind::add, x, x));
    for (const float value : input()) expected.push_back(2 * value);
  }
  const Floats& input() const { return net.inputs[0]; }
  Plan plan(const PlanOptions& options) const {
    return Model::load(save(net, "doubler.inlay")).plan(options);
  }

  Network net;
  Floats expected;
};

// An embedding program's context and queue. A new context has compiled nothing yet.
struct Host {
  explicit Host(cl_command_queue_properties properties = 0)
      : context(create("open", cl().clCreateContext, nullptr, 1, &id, nullptr, nullptr)),
        queue(create("open", cl().clCreateCommandQueue, context.get(), id, properties)) {}

  PlanOptions options() const {
    PlanOptions options = on_device();
    options.opencl.queue = queue.get();
    return options;
  }
  ops::opencl::Owned<cl_mem> buffer(Floats values, cl_mem_flags flags = 0) const {
    return create("allocate", cl().clCreateBuffer, context.get(), CL_MEM_COPY_HOST_PTR | flags,
                  values.size() * sizeof(float), values.data());
  }

  cl_device_id id = first_device().properties().id;
  ops::opencl::Owned<cl_context> context;
  ops::opencl::Owned<cl_command_queue> queue;
};

TEST_CASE("a network stays on the device, between one upload and one download") {
  const Model model = Model::load(saved_segmenter());
  const Floats image = Network().floats(3 * 12 * 20);
  const auto infer = [&](PlanOptions options) {
    options.shapes = {{"image", {1, 3, 12, 20}}};
    Floats mask(2 * 12 * 20);
    Session session(model.plan(options));
    session.run({image}, {mask});
    session.run({image}, {mask});
    return mask;
  };
  const Floats expected = infer({.backend = Backend::reference});
  check_close({infer(on_device())}, {expected});
  check_close({infer(on_device(Precision::f16))}, {expected}, kF16Tolerance);

  // The weights are shared, and each session has its own queue and arena.
  std::vector<Floats> masks(4);
  std::vector<std::jthread> threads;
  threads.reserve(masks.size());
  for (Floats& mask : masks) threads.emplace_back([&] { mask = infer(on_device()); });
  threads.clear();
  CHECK(std::ranges::count(masks, infer(on_device())) == 4);

  PlanOptions options = on_device();
  options.shapes = {{"image", {1, 3, 12, 20}}};
  const PlanReport report = model.plan(options).report();
  const Words methods = methods_of(report);
  CHECK(Words(methods.begin(), methods.begin() + 2) == Words{"cpu copy", "opencl upload"});
  CHECK(Words(methods.end() - 2, methods.end()) == Words{"opencl download", "cpu copy"});
  CHECK(std::ranges::count(report.steps, "cpu", &StepReport::backend) == 2);
  CHECK(report.device == opencl_devices().front().name);
  for (const BufferReport& buffer : report.buffers) {
    if (buffer.group == "device") CHECK(buffer.offset % first_device().properties().alignment == 0);
  }
  options.precision = Precision::f16;
  CHECK(model.plan(options).report().memory.device_bytes < report.memory.device_bytes * 2 / 3);
}

TEST_CASE("an operator with no kernel runs on the CPU, unless that is forbidden") {
  Network net;
  ValueId y = net.unary(graph::Unary::Kind::relu, net.input({4, 8}));
  y = net.add(graph::RunningSum{}, {y});
  net.output(net.unary(graph::Unary::Kind::relu, y));
  check_error(ErrorCode::unsupported, {"running_sum1", "fallback is forbidden"},
              [&] { plan_of(net, on_device()); });

  PlanOptions options = on_device();
  options.opencl.allow_fallback = true;
  const PlanReport report = plan_of(net, options);
  CHECK(methods_of(report) == Words{"cpu copy", "opencl upload", "opencl elementwise",
                                    "opencl download", "reference reference", "opencl upload",
                                    "opencl elementwise", "opencl download", "cpu copy"});
  CHECK(report.steps[3].reason == "128 bytes go to the host");
  check_on_device(net, options);
  options.precision = Precision::f16;
  check_on_device(net, options);
}

TEST_CASE("random graphs, with some of their operators sent to the CPU") {
  for (const uint32_t seed : seeds(4)) {
    INFO("seed ", seed);
    const Network net = random_graph(seed);
    PlanOptions options = on_device();
    options.opencl.allow_fallback = true;
    Network dice(seed);
    for (const StepReport& step : plan_of(net, options).steps) {
      const bool computes = !step.nodes.empty() && step.op != "concat" && step.method != "view";
      if (computes && dice.chance(0.3)) options.methods[step.name] = "reference";
    }
    check_on_device(net, options);
  }
}

TEST_CASE("random graphs, stored in f16") {
  for (const uint32_t seed : seeds(4)) {
    INFO("seed ", seed);
    check_on_device(random_graph(seed), on_device(Precision::f16));
  }
}

TEST_CASE("the copy before a reshape is made on the device, and a chain is one kernel") {
  Network net;
  const ValueId turned = net.add(graph::Transpose{{1, 0}}, {net.input({4, 8})});
  const ValueId flat = net.add(graph::Reshape{}, {turned, net.integers({32})});
  net.output(net.unary(graph::Unary::Kind::tanh, net.unary(graph::Unary::Kind::relu, flat)));
  const Words methods = methods_of(plan_of(net, on_device()));
  CHECK(std::ranges::count(methods, "opencl copy") == 1);
  CHECK(std::ranges::count(methods, "opencl elementwise") == 1);
  check_on_device(net);
}

TEST_CASE("a program can bring its own queue and buffers") {
  const Doubler doubler;
  const Host host;
  PlanOptions options = host.options();
  options.opencl.inputs_on_device = options.opencl.outputs_on_device = true;
  const Plan plan = doubler.plan(options);
  CHECK(methods_of(plan.report()) == Words{"opencl elementwise"});

  const Sizes sizes = {4, 8};
  Session session(plan);
  const auto run = [&](cl_mem from, cl_mem to) {
    session.run({InputView::on_device(from, DType::f32, sizes)},
                {OutputView::on_device(to, DType::f32, sizes)});
  };
  const auto input = host.buffer(doubler.input());
  Floats result(32);
  for (int round = 0; round < 2; ++round) {
    const auto output = host.buffer(Floats(32));
    run(input.get(), output.get());
    cl().clEnqueueReadBuffer(host.queue.get(), output.get(), CL_TRUE, 0, 128, result.data(), 0,
                             nullptr, nullptr);
    CHECK(result == doubler.expected);
  }

  check_error(ErrorCode::invalid, {"takes 128 bytes", "has 124"},
              [&] { run(input.get(), host.buffer(Floats(31)).get()); });
  check_error(ErrorCode::invalid, {"another OpenCL context"},
              [&] { run(input.get(), Host().buffer(Floats(32)).get()); });
  check_error(ErrorCode::invalid, {"overlaps"}, [&] { run(input.get(), input.get()); });
  const cl_buffer_region region = {0, 128};
  const auto part = create("divide", cl().clCreateSubBuffer, input.get(), 0,
                           CL_BUFFER_CREATE_TYPE_REGION, &region);
  check_error(ErrorCode::invalid, {"overlaps"}, [&] { run(input.get(), part.get()); });
  check_error(ErrorCode::invalid, {"read and write"},
              [&] { run(input.get(), host.buffer(Floats(32), CL_MEM_WRITE_ONLY).get()); });
  check_error(ErrorCode::invalid, {"planned to be an OpenCL buffer"},
              [&] { session.run({doubler.input()}, {result}); });
  options.opencl.profile = true;
  check_error(ErrorCode::invalid, {"CL_QUEUE_PROFILING_ENABLE"}, [&] { doubler.plan(options); });
  check_error(ErrorCode::invalid, {"out of order"},
              [&] { doubler.plan(Host(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).options()); });
}

TEST_CASE("device tensors hold a session's input, and events time its steps") {
  const Doubler doubler;
  PlanOptions options = on_device();
  options.opencl.inputs_on_device = options.opencl.profile = true;
  const Plan plan = doubler.plan(options);
  DeviceTensor input(plan, plan.inputs()[0].type);
  input.write(doubler.input());
  Floats result(32);
  Session session(plan);
  session.run({input.as_input()}, {result});
  CHECK(result == doubler.expected);
  CHECK(session.step_times()[0].count() > 0);
  input.read(result);
  CHECK(result == doubler.input());
  check_error(ErrorCode::invalid, {"takes 32", "not 3"}, [&] { input.write(Floats(3)); });
}

TEST_CASE("a kernel is compiled once, and again if its cache entry is damaged") {
  const Doubler doubler;
  const fs::path folder = scratch_path("kernels" + std::to_string(seeds(1)[0]));
  fs::remove_all(folder);
  const auto compilations = [&](const fs::path& cache) {
    int count = 0;
    set_log_sink([&](LogLevel, std::string_view text) { count += text == "compiled a kernel"; },
                 LogLevel::debug);
    const Host host;
    PlanOptions options = host.options();
    options.opencl.kernel_cache = cache;
    CHECK(run(doubler.net, options)[0] == doubler.expected);
    set_log_sink({});
    return count;
  };
  CHECK(compilations(folder) == 1);
  CHECK(compilations(folder) == 0);

  const fs::path entry = fs::directory_iterator(folder)->path();
  const std::string whole = read_file(entry);
  std::string flipped = whole;
  flipped[whole.size() - 100] ^= 1;
  for (const std::string& damaged : {whole.substr(0, whole.size() - 1), flipped, std::string()}) {
    write_file(entry, damaged);
    CHECK(compilations(folder) == 1);
  }
  CHECK(compilations(folder) == 0);

  // Intact, but not a binary that the driver knows.
  const size_t key_end = whole.find('\0');
  ops::opencl::KernelCache(folder).store(whole.substr(16, key_end - 16), "from another driver");
  CHECK(compilations(folder) == 1);
  CHECK(compilations(entry / "cannot be made") == 1);
}

TEST_CASE("once a session has changed shape, further shapes reuse its kernels") {
  const Model model = Model::load(saved_segmenter());
  const Host host;
  PlanOptions options = host.options();
  options.opencl.kernel_cache = "";
  options.shapes["image"] = {1, 3, 16, 32};
  Session session(model.plan(options));
  const auto compilations = [&](int64_t width) {
    int count = 0;
    set_log_sink([&](LogLevel, std::string_view text) { count += text == "compiled a kernel"; },
                 LogLevel::debug);
    session.reshape({{"image", {1, 3, 16, width}}});
    session.prepare();
    set_log_sink({});
    return count;
  };
  const int first = compilations(40);
  CHECK(first > 5);
  CHECK(compilations(48) + compilations(56) <= first / 3);

  const Floats image = Network().floats(int64_t{3} * 16 * 56);
  std::vector<Floats> masks(2, Floats(size_t{2} * 16 * 56));
  session.run({image}, {masks[0]});
  Session(model.plan({.shapes = {{"image", {1, 3, 16, 56}}}})).run({image}, {masks[1]});
  check_close({masks[0]}, {masks[1]});
}

TEST_CASE("an arena beyond the device's largest allocation is split") {
  const Pretence device;
  device.properties.largest_buffer = 10 << 10;
  Network net;
  std::vector<ValueId> alive = {net.input({32, 32})};
  while (alive.size() < 5)
    alive.push_back(net.binary(graph::Binary::Kind::add, alive[0], alive.back()));
  ValueId sum = alive.back();
  for (const ValueId value : alive) sum = net.binary(graph::Binary::Kind::add, value, sum);
  net.output(sum);

  const PlanReport report = plan_of(net, on_device());
  CHECK(std::ranges::count(report.buffers, "device 2", &BufferReport::group) > 0);
  for (const BufferReport& buffer : report.buffers) CHECK(buffer.offset + buffer.bytes <= 10 << 10);
  check_on_device(net);
}

TEST_CASE("after a failed build or an exhausted device, the process can go on") {
  check_error(ErrorCode::system, {"could not build a kernel", "nonsense"}, [] {
    first_device().program("kernel void k() { nonsense; }", ops::opencl::KernelCache(""));
  });
  check_error(ErrorCode::system, {"could not allocate"}, [] {
    ops::opencl::Queue(ops::opencl::Connection({}))
        .allocate(2 * first_device().properties().memory_bytes);
  });
  PlanOptions absent = on_device();
  absent.opencl.device = 99;
  check_error(ErrorCode::invalid, {"no OpenCL device 99"}, [&] { Doubler().plan(absent); });

  {
    const Pretence device;
    device.properties.memory_bytes = 100;
    const Doubler doubler;
    Session session(doubler.plan(on_device()));
    check_error(ErrorCode::system, {"the plan needs", "which has 100"}, [&] { session.prepare(); });
    device.properties.memory_bytes = 1 << 20;
    Floats result(32);
    session.run({doubler.input()}, {result});
    CHECK(result == doubler.expected);
    device.properties.largest_buffer = 100;
    check_error(ErrorCode::system, {"'input0'", "at most 100"},
                [] { Doubler().plan(on_device()); });
  }

  const Doubler doubler;
  CHECK(run(doubler.net, on_device())[0] == doubler.expected);
}

}  // namespace
}  // namespace inlay::testing
