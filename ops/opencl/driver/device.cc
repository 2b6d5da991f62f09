#include "ops/opencl/driver/device.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "base/fail.h"
#include "base/logging.h"

namespace inlay::ops::opencl {
namespace {

// NVIDIA's kernels are compiled for each shape, so a server could collect them for ever. Past this
// many the device forgets them all: sessions keep their own, and the rest are in the disk cache.
constexpr size_t kMaxPrograms = 1024;

// No fast math: NaNs, infinities and the roundings of quantised operators all have to hold.
constexpr const char* kBuildOptions = "-cl-std=CL1.2 -w";

// NVIDIA's compiler would otherwise take so many registers that one work-group filled a compute
// unit.
constexpr const char* kNvidiaBuildOptions = " -cl-nv-maxrregcount=128";

constexpr int kAmpere = 80;

// What kernels/gemm_wgmma.cl puts in front of an instruction that needs Hopper's own target.
constexpr std::string_view kHopperComment = "//sm_90a ";

int compute_capability_of(cl_device_id id) {
  const auto part = [&](cl_device_info name) {
    return query<cl_int>(cl().clGetDeviceInfo, id, name);
  };
  return 10 * part(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
         part(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
}

Properties properties_of(cl_device_id id) {
  const auto get = cl().clGetDeviceInfo;
  const auto text = [&](cl_device_info name) { return query<std::string>(get, id, name); };
  const auto bytes = [&](cl_device_info name) { return query<cl_long>(get, id, name); };
  auto* platform = query<cl_platform_id>(get, id, CL_DEVICE_PLATFORM);
  const auto platform_name = query<std::string>(cl().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  const int capability = platform_name == "NVIDIA CUDA" ? compute_capability_of(id) : 0;
  return {
      .id = id,
      .name = text(CL_DEVICE_NAME),
      .platform = platform_name,
      .version = text(CL_DEVICE_VERSION),
      .driver = text(CL_DRIVER_VERSION),
      .gpu = (query<cl_device_type>(get, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
      .compute_units = query<cl_uint>(get, id, CL_DEVICE_MAX_COMPUTE_UNITS),
      .memory_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
      .largest_buffer = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .alignment = query<cl_uint>(get, id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
      .local_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE),
      .group_threads = static_cast<int64_t>(query<size_t>(get, id, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .tensor_cores = capability >= kAmpere,
      .compute_capability = capability,
  };
}

// A loader with no platform, or a platform with no device, answers with an error.
template <class Handle, class List, class... Arguments>
std::vector<Handle> list(List function, Arguments... arguments) {
  cl_uint count = 0;
  if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  check(function(arguments..., count, handles.data(), nullptr), "list the devices");
  return handles;
}

Properties chosen_device(const OpenClOptions& options) {
  if (options.queue != nullptr) {
    const auto get = cl().clGetCommandQueueInfo;
    const auto flags = query<cl_command_queue_properties>(get, options.queue, CL_QUEUE_PROPERTIES);
    require((flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0,
            "the OpenCL queue runs out of order; give one that runs in order");
    require(!options.profile || (flags & CL_QUEUE_PROFILING_ENABLE) != 0,
            "profiling needs a queue made with CL_QUEUE_PROFILING_ENABLE");
    return properties_of(query<cl_device_id>(get, options.queue, CL_QUEUE_DEVICE));
  }
  const std::vector<Properties> devices = list_devices();
  require(options.device >= 0 && options.device < std::ssize(devices),
          "there is no OpenCL device {}: this machine has {}, numbered from 0", options.device,
          devices.size());
  return devices[options.device];
}

}  // namespace

std::vector<Properties> list_devices() {
  // Some drivers start up on their first query, and not safely from two threads.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);

  std::vector<Properties> devices;
  for (cl_platform_id platform : list<cl_platform_id>(cl().clGetPlatformIDs)) {
    for (cl_device_id id : list<cl_device_id>(cl().clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      devices.push_back(properties_of(id));
    }
  }
  if (devices.empty()) {
    fail(ErrorCode::system,
         "OpenCL finds no device: install your GPU's OpenCL driver (nvidia-opencl-icd, "
         "intel-opencl-icd or mesa-opencl-icd on Debian), or pocl-opencl-icd to run on the CPU");
  }
  std::ranges::stable_partition(devices, &Properties::gpu);
  return devices;
}

std::shared_ptr<Device> Device::open(const OpenClOptions& options) {
  Properties properties = chosen_device(options);
  cl_context context = nullptr;
  if (options.queue != nullptr) {
    context = query<cl_context>(cl().clGetCommandQueueInfo, options.queue, CL_QUEUE_CONTEXT);
  }

  static std::mutex mutex;
  static std::map<std::pair<cl_device_id, cl_context>, std::weak_ptr<Device>> open_devices;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<Device>& slot = open_devices[{properties.id, context}];
  std::shared_ptr<Device> device = slot.lock();
  if (!device) slot = device = std::make_shared<Device>(std::move(properties), context);
  return device;
}

Device::Device(Properties properties, cl_context context)
    : properties_(std::move(properties)), build_options_(kBuildOptions) {
  if (properties_.tensor_cores) build_options_ += kNvidiaBuildOptions;
  if (context == nullptr) return;
  check(cl().clRetainContext(context), "use the queue's context");
  context_.reset(context);
}

cl_context Device::context() {
  const std::scoped_lock lock(mutex_);
  if (!context_) {
    context_ = create("open " + properties_.name, cl().clCreateContext, nullptr, 1, &properties_.id,
                      nullptr, nullptr);
    log(LogLevel::debug, "opened " + properties_.name);
  }
  return context_.get();
}

std::shared_ptr<_cl_program> Device::program(const std::string& source, const KernelCache& cache) {
  const std::shared_ptr<Entry> shared = [&] {
    const std::scoped_lock lock(mutex_);
    if (programs_.size() >= kMaxPrograms) programs_.clear();
    std::shared_ptr<Entry>& slot = programs_[source];
    return slot ? slot : slot = std::make_shared<Entry>();
  }();
  Entry& entry = *shared;
  const std::scoped_lock lock(entry.mutex);
  if (entry.program) return {shared, entry.program.get()};

  const std::string key =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", properties_.platform, properties_.name,
                  properties_.version, properties_.driver, build_options_, source);
  if (const std::optional<std::string> binary = cache.find(key)) entry.program = load(*binary);
  if (!entry.program) {
    entry.program = compile(source);
    if (cache.enabled()) cache.store(key, binary_of(entry.program.get()));
  }
  return {shared, entry.program.get()};
}

Owned<cl_program> Device::compile(const std::string& source) {
  const char* text = source.c_str();
  Owned<cl_program> program = create("take a kernel's source", cl().clCreateProgramWithSource,
                                     context(), 1, &text, nullptr);
  const cl_int status = cl().clBuildProgram(program.get(), 1, &properties_.id,
                                            build_options_.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    fail(ErrorCode::system,
         "{} (driver {}) could not build a kernel; update the driver, or use the cpu back end. "
         "Its compiler says:\n{}",
         properties_.name, properties_.driver,
         query<std::string>(cl().clGetProgramBuildInfo, program.get(), properties_.id,
                            CL_PROGRAM_BUILD_LOG));
  }
  check(status, "build a kernel");
  log(LogLevel::debug, "compiled a kernel");
  if (properties_.compute_capability == kHopper) return for_hopper(std::move(program));
  return program;
}

// NVIDIA's binary is PTX. Its compiler cannot be asked for sm_90a, but its assembler takes it.
Owned<cl_program> Device::for_hopper(Owned<cl_program> program) {
  std::string ptx = binary_of(program.get());
  size_t at = ptx.find(kHopperComment);
  if (at == std::string::npos) return program;
  for (; at != std::string::npos; at = ptx.find(kHopperComment, at)) {
    ptx.replace(at, kHopperComment.size(), kHopperComment.size(), ' ');
  }
  constexpr std::string_view kTarget = ".target sm_90";
  at = ptx.find(kTarget);
  program = at == std::string::npos ? nullptr : load(ptx.insert(at + kTarget.size(), "a"));
  if (!program) {
    fail(ErrorCode::system,
         "{} (driver {}) could not build a kernel with wgmma; update the driver, or ask for "
         "portable kernels",
         properties_.name, properties_.driver);
  }
  return program;
}

Owned<cl_program> Device::load(const std::string& binary) {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  Owned<cl_program> program(cl().clCreateProgramWithBinary(context(), 1, &properties_.id, &size,
                                                           &bytes, nullptr, nullptr));
  const bool built =
      program && cl().clBuildProgram(program.get(), 1, &properties_.id, build_options_.c_str(),
                                     nullptr, nullptr) == CL_SUCCESS;
  return built ? std::move(program) : nullptr;
}

// A program has a binary for each device of its context. Only ours has been built.
std::string Device::binary_of(cl_program program) const {
  const auto count = query<cl_uint>(cl().clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
  const auto each_device = [&]<class T>(cl_program_info name, std::vector<T> values) {
    check(cl().clGetProgramInfo(program, name, std::span(values).size_bytes(),
                                static_cast<void*>(values.data()), nullptr),
          "hand over a compiled kernel");
    return values;
  };
  const auto ids = each_device(CL_PROGRAM_DEVICES, std::vector<cl_device_id>(count));
  const size_t ours = std::ranges::find(ids, properties_.id) - ids.begin();
  std::string binary(each_device(CL_PROGRAM_BINARY_SIZES, std::vector<size_t>(count))[ours], '\0');
  std::vector<char*> destinations(count);
  destinations[ours] = binary.data();
  each_device(CL_PROGRAM_BINARIES, destinations);
  return binary;
}

}  // namespace inlay::ops::opencl
