// What a user may ask of the planner.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "inlay/opencl_handles.h"
#include "inlay/types.h"

namespace inlay {

enum class Backend : uint8_t {
  cpu,        // Vector instructions and threads.
  reference,  // Plain loops over the graph as written, with no fusion. Slow; for checking.
  opencl,     // A GPU, or any other OpenCL 1.2 device.
};

// The least accuracy that a plan may give f32 layers. Sums are f32 throughout, and so are the
// caller's tensors. A back end that would gain nothing keeps to f32.
enum class Precision : uint8_t {
  f32,
  tf32,  // The factors of matrix products keep 11 significant bits.
  f16,   // Weights, and the tensors between layers, are stored as f16.
  bf16,  // The same in bf16, which has f32's range but only 8 significant bits.
};

// A band is a few rows of a picture. Layers that run over bands keep only the rows that are still
// needed, in rolling buffers. The results are those of whole tensors, with no seams.
enum class Banding : uint8_t {
  automatic,  // Wherever it is faster, or needed to keep the budget.
  never,
  always,  // Wherever it is possible.
};

struct BandOptions {
  Banding use = Banding::automatic;

  // The height of a band and the width of a column strip, in a sweep's largest tensor.
  // 0 leaves the choice to the planner.
  int64_t rows = 0;
  int64_t columns = 0;
};

struct OpenClOptions {
  // An index into opencl_devices(), which lists GPUs first.
  int device = 0;

  // The caller's own in-order queue, which also gives the context and the device. It is retained.
  OpenClQueue queue = nullptr;

  // Whether run() is given OpenCL buffers rather than host memory.
  bool inputs_on_device = false;
  bool outputs_on_device = false;

  // Whether an operator with no device kernel runs on the CPU. Otherwise it is an error.
  bool allow_fallback = true;

  // Keeps to standard OpenCL C, even where the device is known to offer more.
  bool portable = false;

  // Keeps sizes out of the kernels' source, so that other shapes can use the same kernels. A
  // session sets it for each shape after its first.
  bool any_shape = false;

  // Launches each step on its own, rather than runs of short ones in one resident kernel.
  bool separate_launches = false;

  // Takes Session::step_times() from OpenCL events, which slows a run down.
  bool profile = false;

  // The folder for compiled kernels; empty for none. By default, inlay/kernels in the user's cache.
  std::optional<std::string> kernel_cache;

  // The file of measurements that tuning writes and plans follow; empty for none. By default, the
  // device's own in the folder of `kernel_cache`.
  std::optional<std::string> tuning;
};

struct PlanOptions {
  // Sizes by input name. An input whose shape the model leaves open needs an entry.
  std::map<std::string, Sizes> shapes;

  Backend backend = Backend::cpu;

  // 0 means one for each CPU that the process may use.
  int threads = 0;

  // Forced methods, by node name or by operator, as in {"deconv", "direct"}. A node's own entry
  // wins. It is an error if the method cannot apply, or if the key matches nothing.
  std::map<std::string, std::string> methods;

  // One of `CpuInfo::instruction_sets`. Empty means the best.
  std::string instruction_set;

  Precision precision = Precision::f32;

  // The most that MemoryReport::total_bytes may be; 0 for no limit. The planner takes the fastest
  // plan that fits, or throws ErrorCode::over_budget with the least that would.
  int64_t max_memory = 0;

  BandOptions bands;

  // If false, every buffer has bytes of its own. That is for checking.
  bool share_memory = true;

  OpenClOptions opencl;
};

// NOLINTBEGIN(google-runtime-int): a literal operator takes this very type.
constexpr int64_t operator""_KiB(unsigned long long n) { return static_cast<int64_t>(n) << 10; }
constexpr int64_t operator""_MiB(unsigned long long n) { return static_cast<int64_t>(n) << 20; }
constexpr int64_t operator""_GiB(unsigned long long n) { return static_cast<int64_t>(n) << 30; }
// NOLINTEND(google-runtime-int)

}  // namespace inlay
