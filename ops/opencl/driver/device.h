// Finding OpenCL devices, and what all users of one share: its context and its compiled programs.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "inlay/plan_options.h"
#include "ops/opencl/driver/kernel_cache.h"
#include "ops/opencl/driver/loader.h"

namespace inlay::ops::opencl {

struct Properties {
  cl_device_id id = nullptr;
  std::string name;
  std::string platform;
  std::string version;
  std::string driver;
  bool gpu = false;

  int64_t compute_units = 1;
  int64_t memory_bytes = 0;
  int64_t largest_buffer = 0;
  int64_t alignment = 1;
  int64_t local_bytes = 0;    // For one work-group.
  int64_t group_threads = 1;  // The most in one work-group.

  // An NVIDIA GPU from Ampere on, whose compiler takes mma.sync and cp.async as inline PTX.
  bool tensor_cores = false;
  int compute_capability = 0;  // NVIDIA's, as 86 for 8.6.
};

inline constexpr int kHopper = 90;

// The devices of all platforms, GPUs first. If there is none, it throws and says what to install.
std::vector<Properties> list_devices();

// Thread-safe.
class Device {
 public:
  // The one that the options name. All who ask for it while it lives get the same object.
  static std::shared_ptr<Device> open(const OpenClOptions& options);

  // Without a context, it makes its own when one is first needed. Planning needs none.
  Device(Properties properties, cl_context context);

  const Properties& properties() const { return properties_; }
  cl_context context();

  // Compiles the source, unless this device or the cache already has.
  std::shared_ptr<_cl_program> program(const std::string& source, const KernelCache& cache);

  // Two resident kernels at once could each hold a part of the device and wait for the rest. So
  // this is held from the launch of one until it has finished.
  std::mutex& resident_turn() { return resident_turn_; }

 private:
  struct Entry {
    std::mutex mutex;
    Owned<cl_program> program;
  };

  Owned<cl_program> compile(const std::string& source);
  Owned<cl_program> for_hopper(Owned<cl_program> program);
  Owned<cl_program> load(const std::string& binary);  // Null if the driver refuses it.
  std::string binary_of(cl_program program) const;

  Properties properties_;
  std::string build_options_;
  std::mutex resident_turn_;
  std::mutex mutex_;
  Owned<cl_context> context_;
  std::map<std::string, std::shared_ptr<Entry>> programs_;
};

}  // namespace inlay::ops::opencl
