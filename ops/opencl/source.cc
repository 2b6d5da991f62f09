#include "ops/opencl/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string_view>

namespace inlay::ops::opencl {
namespace {

// Below this, a sum of a few positions still fits 32 bits, in which GPUs calculate much faster.
constexpr int64_t kSmallIndex = int64_t{1} << 29;

constexpr int64_t kWidestAccess = 16;  // In bytes.

// A file of kernels/, with the files that it includes in their places.
std::string expanded(std::string_view name) {
  static const std::map<std::string_view, std::string_view> files = {
#include "ops/opencl/kernels.inc"
  };
  constexpr std::string_view kInclude = "#include \"";
  std::string text;
  std::string_view rest = files.at(name);
  for (size_t at = rest.find(kInclude); at != std::string_view::npos; at = rest.find(kInclude)) {
    const size_t begin = at + kInclude.size();
    const size_t end = rest.find('"', begin);
    text.append(rest.substr(0, at)).append(expanded(rest.substr(begin, end - begin)));
    rest.remove_prefix(end + 1);
  }
  return text.append(rest);
}

// Types that kernels only ever move go as another of their size.
DType stored_type(DType dtype) {
  if (dtype == DType::boolean) return DType::u8;
  if (dtype == DType::bf16) return DType::i16;
  return dtype == DType::f64 ? DType::i64 : dtype;
}

int64_t extent_of(const View& view) {
  return std::inner_product(
      view.sizes.begin(), view.sizes.end(), view.strides.begin(), int64_t{0},
      [](int64_t a, int64_t b) { return std::max(a, b); }, std::multiplies());
}

bool is_small(const Launch& launch, std::span<const Placed> tensors) {
  const auto small_number = [](const Launch::Number& number) {
    const auto* whole = std::get_if<int64_t>(&number.value);
    return whole == nullptr || std::abs(*whole) < kSmallIndex;
  };
  return std::ranges::all_of(launch.numbers, small_number) &&
         std::ranges::all_of(tensors,
                             [](const Placed& t) { return extent_of(t.view) < kSmallIndex; });
}

class Writer {
 public:
  Writer(bool specialized, bool small) : specialized_(specialized), small_(small) {
    source_.text = fmt::format("typedef {0} Index;\ntypedef u{0} Count;\n", small ? "int" : "long");
  }

  void add_buffers(size_t count) {
    for (size_t i = 0; i < count; ++i) add_parameter("global uchar*", fmt::format("buffer{}", i));
  }

  // The start is always an argument, so that layers of one shape share a kernel.
  void add_tensor(const Launch::Tensor& tensor, const Placed& placed) {
    define(tensor.name + "_buffer", fmt::format("buffer{}", placed.buffer));
    add_parameter("long", tensor.name + "_start");
    source_.numbers.emplace_back(placed.start);

    const View& view = placed.view;
    const int64_t bytes = size_of(view.dtype);
    int64_t run = std::gcd(kWidestAccess, placed.start) / bytes;
    std::vector<std::string> terms = {"0"};
    for (size_t i = 0; i < tensor.axes.size(); ++i) {
      const int64_t axis = tensor.axes[i];
      const int64_t stride = axis < 0 || view.sizes[axis] == 1 ? 0 : view.strides[axis];
      run = i > 0 ? std::gcd(run, stride) : stride == 1 ? run : 1;
      if (axis < 0 && i > 0) continue;
      add_number({fmt::format("{}_stride{}", tensor.name, i), stride});
      terms.push_back(fmt::format("(place).at[{1}] * {0}_stride{1}", tensor.name, i));
    }
    define(tensor.name + "_TYPE", to_string(stored_type(view.dtype)));
    define(tensor.name + "_BYTES", bytes);
    define(tensor.name + "_RUN", run);
    define(tensor.name + "_OFFSET(place)", fmt::format("({})", fmt::join(terms, " + ")));
  }

  void add_number(const Launch::Number& number) {
    const auto* real = std::get_if<float>(&number.value);
    if (specialized_) {
      define(number.name, real != nullptr
                              ? fmt::format("as_float({:#x}u)", std::bit_cast<uint32_t>(*real))
                              : fmt::format("((Index){})", std::get<int64_t>(number.value)));
      return;
    }
    add_parameter(real != nullptr ? "float" : "Index", number.name);
    if (real != nullptr) {
      source_.numbers.emplace_back(*real);
    } else if (small_) {
      source_.numbers.emplace_back(static_cast<int32_t>(std::get<int64_t>(number.value)));
    } else {
      source_.numbers.emplace_back(std::get<int64_t>(number.value));
    }
  }

  Source finish(const Launch& launch) && {
    define("PARAMETERS", fmt::to_string(fmt::join(parameters_, ", ")));
    define("ARGUMENTS", fmt::to_string(fmt::join(arguments_, ", ")));
    define("THREADS", launch.threads);
    source_.text += launch.definitions + expanded(launch.kernel + ".cl");
    return std::move(source_);
  }

 private:
  void define(std::string_view name, const auto& value) {
    source_.text += fmt::format("#define {} {}\n", name, value);
  }

  void add_parameter(std::string_view type, const std::string& name) {
    parameters_.push_back(fmt::format("{} {}", type, name));
    arguments_.push_back(name);
  }

  bool specialized_;
  bool small_;
  Source source_;
  std::vector<std::string> parameters_;
  std::vector<std::string> arguments_;
};

}  // namespace

Source source_of(const Launch& launch, std::span<const Placed> tensors) {
  Writer writer(launch.specialized, is_small(launch, tensors));
  writer.add_buffers(std::ranges::max(tensors, {}, &Placed::buffer).buffer + 1);
  for (size_t i = 0; i < tensors.size(); ++i) writer.add_tensor(launch.tensors[i], tensors[i]);
  for (const Launch::Number& number : launch.numbers) writer.add_number(number);
  return std::move(writer).finish(launch);
}

}  // namespace inlay::ops::opencl
