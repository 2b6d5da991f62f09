#include "ops/opencl/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string_view>
#include <utility>

#include "base/arithmetic.h"
#include "ops/opencl/parts.h"

namespace inlay::ops::opencl {
namespace {

using Words = std::vector<std::string>;

// Below this, a sum of a few positions still fits 32 bits, in which GPUs calculate much faster.
constexpr int64_t kSmallIndex = int64_t{1} << 29;

// Each slot's local memory is aligned as kernels/program_nvidia.cl asks.
constexpr int64_t kSlotAlignment = 1024;

std::string listed(const auto& words) { return fmt::to_string(fmt::join(words, ", ")); }

// Types that kernels only ever move go as another of their size.
DType stored_type(DType dtype) {
  if (dtype == DType::boolean) return DType::u8;
  return dtype == DType::f64 ? DType::i64 : dtype;
}

int64_t extent_of(const View& view) {
  return std::inner_product(
      view.sizes.begin(), view.sizes.end(), view.strides.begin(), int64_t{0},
      [](int64_t a, int64_t b) { return std::max(a, b); }, std::multiplies());
}

bool is_small(const Launch& launch, std::span<const Placed> tensors) {
  const auto small_number = [](const Part::Number& number) {
    const auto* whole = std::get_if<int64_t>(&number.value);
    return whole == nullptr || std::abs(*whole) < kSmallIndex;
  };
  const auto small_part = [&](const Part& part) {
    return std::ranges::all_of(part.numbers, small_number);
  };
  return std::ranges::all_of(launch.parts, small_part) &&
         std::ranges::all_of(tensors,
                             [](const Placed& t) { return extent_of(t.view) < kSmallIndex; });
}

std::string opening(const Launch& launch, bool small, bool resident, bool banded) {
  return fmt::format("typedef {0} Index;\ntypedef u{0} Count;\n", small ? "int" : "long") +
         definition("NVIDIA", int{launch.nvidia}) + definition("RESIDENT", int{resident}) +
         definition("BANDED", int{banded}) + expanded("program.cl");
}

Words buffer_parameters(size_t count) {
  Words parameters;
  while (parameters.size() < count) {
    parameters.push_back(fmt::format("global uchar* buffer{}", parameters.size()));
  }
  return parameters;
}

// Works out the definitions and the parameters of a launch's parts.
class Writer {
 public:
  Writer(const Launch& launch, std::span<const Placed> tensors, bool specialized, bool small)
      : launch_(launch), specialized_(specialized), small_(small) {
    const size_t buffers = std::ranges::max(tensors, {}, &Placed::buffer).buffer + 1;
    launch_parameters_ = buffer_parameters(buffers);
    for (size_t i = 0; i < buffers; ++i) launch_arguments_.push_back(fmt::format("buffer{}", i));
    const Spelling start = {"", launch_parameters_, launch_arguments_, launch_arguments_};
    for (const Part& part : launch.parts) {
      parts_.push_back(start);
      for (const Part::Tensor& tensor : part.tensors) {
        add_tensor(tensor, tensors.front());
        tensors = tensors.subspan(1);
      }
      for (const Part::Number& number : part.numbers) add_number(number);
      define("PARAMETERS", listed(parts_.back().parameters) + ", Work work");
      define("ARGUMENTS", listed(parts_.back().names) + ", work");
      define("THREADS", launch.grid.threads);
      parts_.back().definitions += part.definitions;
    }
  }

  // The parts, and then a file that runs them. Its names end in `suffix`.
  std::string text(const std::string& definitions, std::string_view file,
                   std::string_view suffix) const {
    std::string text;
    std::string calls;
    for (size_t i = 0; i < parts_.size(); ++i) {
      const std::string& kernel = launch_.parts[i].kernel;
      const std::string own = fmt::format("{}_{}", suffix, i);
      text += enclosed(parts_[i].definitions + expanded(kernel + ".cl"), own);
      calls += fmt::format("{}{}({}, work);", kernel, own, listed(parts_[i].passed));
    }
    return text + enclosed(definitions + definition("THREADS", launch_.grid.threads) +
                               definition("LAUNCH_PARAMETERS", listed(launch_parameters_)) +
                               definition("LAUNCH_ARGUMENTS", listed(launch_arguments_)) +
                               definition("RUN_PARTS", calls) + expanded(file),
                           suffix);
  }

  const auto& numbers() const { return numbers_; }
  const auto& starts() const { return starts_; }

 private:
  struct Spelling {
    std::string definitions;
    Words parameters;
    Words names;
    Words passed;  // The launch's names for the same.
  };

  // An activation's start is always an argument, so that layers of one shape share a kernel.
  void add_tensor(const Part::Tensor& tensor, const Placed& placed) {
    define(tensor.name + "_buffer", fmt::format("buffer{}", placed.buffer));
    starts_.push_back(numbers_.size());
    if (specialized_ && tensor.role == Part::Tensor::Role::weights) {
      define(tensor.name + "_start", placed.start);
    } else {
      add_parameter("long", tensor.name + "_start", placed.start);
    }

    const View& view = placed.view;
    const int64_t bytes = size_of(view.dtype);
    int64_t run = std::gcd(kChunkBytes, std::gcd(placed.start, placed.shift)) / bytes;
    Words terms = {"0"};
    for (size_t i = 0; i < tensor.axes.size(); ++i) {
      const int64_t axis = tensor.axes[i];
      const int64_t stride = axis < 0 || view.sizes[axis] == 1 ? 0 : view.strides[axis];
      run = i > 0 ? std::gcd(run, stride) : stride == 1 ? run : 1;
      if (axis < 0 && i > 0) continue;
      add_number({fmt::format("{}_stride{}", tensor.name, i), stride});
      std::string position = fmt::format("(place).at[{}]", i);
      if (view.ring_rows > 0 && view.sizes.size() == 4 && axis == 2) {
        add_number({tensor.name + "_ring", view.ring_rows});
        position = fmt::format("(Index)((Count){} % (Count){}_ring)", position, tensor.name);
        if (i == 0) run = 1;
      }
      terms.push_back(fmt::format("{} * {}_stride{}", position, tensor.name, i));
    }
    define(tensor.name + "_TYPE", to_string(stored_type(view.dtype)));
    define(tensor.name + "_BYTES", bytes);
    define(tensor.name + "_RUN", run);
    define(tensor.name + "_OFFSET(place)", fmt::format("({})", fmt::join(terms, " + ")));
  }

  void add_number(const Part::Number& number) {
    const auto* real = std::get_if<float>(&number.value);
    if (specialized_) {
      define(number.name, real != nullptr
                              ? fmt::format("as_float({:#x}u)", std::bit_cast<uint32_t>(*real))
                              : fmt::format("((Index){})", std::get<int64_t>(number.value)));
    } else if (real != nullptr) {
      add_parameter("float", number.name, *real);
    } else if (small_) {
      add_parameter("Index", number.name, static_cast<int32_t>(std::get<int64_t>(number.value)));
    } else {
      add_parameter("Index", number.name, std::get<int64_t>(number.value));
    }
  }

  void define(std::string_view name, const auto& value) {
    parts_.back().definitions += definition(name, value);
  }

  void add_parameter(std::string_view type, const std::string& name, auto value) {
    Spelling& part = parts_.back();
    part.parameters.push_back(fmt::format("{} {}", type, name));
    part.names.push_back(name);
    part.passed.push_back(fmt::format("{}_of_{}", name, parts_.size() - 1));
    launch_parameters_.push_back(fmt::format("{} {}", type, part.passed.back()));
    launch_arguments_.push_back(part.passed.back());
    numbers_.emplace_back(value);
  }

  const Launch& launch_;
  bool specialized_;
  bool small_;
  std::vector<Spelling> parts_;
  Words launch_parameters_;
  Words launch_arguments_;
  decltype(Source::numbers) numbers_;
  std::vector<size_t> starts_;
};

std::string pointer_to(Resident::Stretch stretch) {
  return fmt::format("buffer{} + {}", stretch.buffer, stretch.start);
}

// Collects a resident kernel's functions, each once, and the lines of its body.
class ResidentWriter {
 public:
  explicit ResidentWriter(bool small) : small_(small) {}

  void play(const Resident& resident, bool in_last_phase) {
    const Launch& launch = *resident.launch;
    if (resident.phase != phase_) {
      gate_ = fmt::format("AFTER({}, {})", std::exchange(phase_, resident.phase),
                          std::exchange(arrivals_, 0));
    }
    const int64_t groups = std::min(launch.grid.groups, launch.residence->groups);
    body_ += fmt::format("PLAY({}, {}, {}, {}, {}, {}) \\\n", call_of(resident),
                         arrivals_ % launch.residence->groups, groups, gate_,
                         in_last_phase ? "0" : fmt::format("COUNTER({})", phase_), resident.step);
    arrivals_ += groups;
    for (const Resident::Stretch& stretch : resident.buffers) {
      buffers_ = std::max(buffers_, stretch.buffer + 1);
    }
  }

  std::string finish(bool timed) && {
    return std::move(functions_) + definition("BUFFERS", listed(buffer_parameters(buffers_))) +
           definition("LOCAL_CHUNKS", local_chunks_) + definition("TIMED", int{timed}) +
           definition("STATE_BYTES", sizeof(ResidentState)) + definition("PLAY_ALL", body_) +
           expanded("resident.cl");
  }

 private:
  std::string call_of(const Resident& resident) {
    const Launch& launch = *resident.launch;
    const int64_t slots = launch.residence->slots;
    const int64_t slot_chunks = round_up(launch.grid.local_bytes, kSlotAlignment) / kChunkBytes;
    local_chunks_ = std::max(local_chunks_, slots * slot_chunks);

    const Writer writer(launch, resident.tensors, /*specialized=*/true, small_);
    const auto text = [&](std::string_view suffix) {
      return writer.text(definition("GROUPS", launch.grid.groups) + definition("SLOTS", slots) +
                             definition("LOCAL_CHUNKS", slot_chunks),
                         "launch_resident.cl", suffix);
    };
    const auto [known, is_new] = suffixes_.emplace(text("_"), fmt::format("_{}", suffixes_.size()));
    if (is_new) functions_ += text(known->second);

    Words arguments(resident.buffers.size());
    std::ranges::transform(resident.buffers, arguments.begin(), pointer_to);
    for (const auto& start : writer.numbers()) {
      arguments.push_back(std::to_string(std::get<int64_t>(start)));
    }
    return fmt::format("launch{}({}, work)", known->second, listed(arguments));
  }

  bool small_;
  std::map<std::string, std::string> suffixes_;  // By a function's text.
  std::string functions_;
  std::string body_;
  size_t buffers_ = 0;
  int64_t local_chunks_ = 1;

  int64_t phase_ = 0;
  int64_t arrivals_ = 0;  // In the phase so far.
  std::string gate_ = "AT_ONCE";
};

}  // namespace

Source source_of(const Launch& launch, std::span<const Placed> tensors, bool banded) {
  const bool small = is_small(launch, tensors);
  const Writer writer(launch, tensors, launch.specialized, small);
  const int64_t chunks = std::max<int64_t>(ceil_div(launch.grid.local_bytes, kChunkBytes), 1);
  return {opening(launch, small, /*resident=*/false, banded) +
              writer.text(definition("LOCAL_CHUNKS", chunks), "launch_alone.cl", ""),
          writer.numbers(), writer.starts()};
}

Band Band::of(const Coverage& coverage, int64_t image, Range rows, Range columns) {
  const auto positions = [](const Coverage::Axis& axis, Range outputs) {
    return axis.outputs.within({outputs.begin - (axis.phases - 1), outputs.end})
        .within({0, axis.positions});
  };
  const Range down = positions(coverage.y, rows);
  const Range across = positions(coverage.x, columns);
  return {image,
          down.begin,
          across.begin,
          std::max<int64_t>(down.size(), 0),
          std::max<int64_t>(across.size(), 0),
          rows.begin,
          columns.begin,
          rows.size(),
          columns.size()};
}

int64_t Band::groups(const Coverage& coverage) const {
  return ceil_div(height * width * coverage.items, coverage.group_items) * coverage.repeats;
}

std::string resident_source_of(std::span<const Resident> launches, bool timed) {
  const bool small = std::ranges::all_of(launches, [](const Resident& resident) {
    return is_small(*resident.launch, resident.tensors);
  });
  ResidentWriter writer(small);
  for (const Resident& resident : launches) {
    writer.play(resident, resident.phase == launches.back().phase);
  }
  const Launch& first = *launches.front().launch;
  return definition("RESIDENT_GROUPS", first.residence->groups) +
         definition("RESIDENT_THREADS", first.residence->threads) +
         opening(first, small, /*resident=*/true, /*banded=*/false) +
         std::move(writer).finish(timed);
}

}  // namespace inlay::ops::opencl
