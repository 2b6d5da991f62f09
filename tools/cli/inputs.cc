#include "tools/cli/inputs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <utility>

#include "inlay/npy_file.h"
#include "tools/cli/files/errors.h"
#include "tools/cli/files/tensor_file.h"

namespace inlay::cli {
namespace {

// The array with the input's name; or else its place, as in numpy.savez(file, a, b); or the only
// one.
std::string choose_array(const std::string& path, const std::vector<TensorInfo>& declared,
                         size_t index) {
  const std::vector<std::string> arrays = NpyFile::arrays_in(path);
  const auto has = [&](const std::string& name) { return std::ranges::count(arrays, name) > 0; };
  const std::string& name = declared[index].name;
  std::string unnamed = fmt::format("arr_{}", index);
  if (has(name)) return name;
  if (has(unnamed) && arrays.size() == declared.size()) return unnamed;
  if (arrays.size() == 1 && std::ranges::none_of(declared, has, &TensorInfo::name))
    return arrays[0];
  refuse(
      "{0}: it has no array for input '{1}', only [{2}]; save it with numpy.savez(file, {1}=...)",
      path, name, fmt::join(arrays, ", "));
}

Tensor read_input(const std::string& path, const std::vector<TensorInfo>& declared, size_t index,
                  const TensorInfo& wanted, const InputOptions& options) {
  if (!holds_archive(path)) return read_tensor(path, wanted, options);
  return read_tensor(path, choose_array(path, declared, index), wanted, options);
}

// How many of the vacant inputs a file fills.
int64_t places_for(const std::string& path, int64_t vacant) {
  if (vacant <= 1) return 1;
  if (!holds_archive(path)) return names_archive(path) ? vacant : 1;  // It will be passed over.
  return std::clamp<int64_t>(std::ssize(NpyFile::arrays_in(path)), 1, vacant);
}

// Floats in [0, 1) and any 8-bit integer. Other types, which may be
// indices, are zero.
Tensor seeded_tensor(const TensorType& type) {
  Tensor tensor(type);
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
  if (is_floating(type.dtype)) {
    std::uniform_real_distribution<float> unit;
    for (int64_t i = 0, end = tensor.count(); i < end; ++i) tensor.set_value(i, unit(random));
  } else if (type.dtype == DType::i8 || type.dtype == DType::u8) {
    std::ranges::generate(tensor.elements<uint8_t>(), random);
  } else {
    std::ranges::fill(tensor.elements<uint8_t>(), 0);
  }
  return tensor;
}

}  // namespace

std::vector<InputFiles> group_input_files(const Request& request,
                                          const std::vector<TensorInfo>& declared) {
  std::vector<std::string> named;
  std::vector<std::string> unnamed;
  for (const std::string& argument : request.inputs) {
    const bool has_name = find_named(argument, declared) != nullptr || stray_name(argument);
    (has_name ? named : unnamed).push_back(argument);
  }
  const int64_t vacant = std::ssize(declared) - std::ssize(named);
  std::vector<std::string> places;
  for (const std::string& path : unnamed)
    places.insert(places.end(), places_for(path, vacant), path);

  // Files that do not come out even are one inference, which has too few or too many.
  const int64_t count = std::ssize(places);
  const int64_t each = vacant > 0 && count % vacant == 0 ? std::min(vacant, count) : count;
  std::vector<InputFiles> inferences;
  for (auto next = places.begin(); next != places.end() || inferences.empty(); next += each) {
    std::vector<std::string> arguments = named;
    arguments.insert(arguments.end(), next, next + each);
    Bindings paths = bind_arguments(arguments, declared, "input");
    std::string first = each > 0 ? *next : paths.empty() ? "" : paths.front().value_or("");
    inferences.push_back({std::move(paths), std::move(first)});
  }
  return inferences;
}

GivenInputs read_inputs(const Request& request, const std::vector<TensorInfo>& declared,
                        const InputFiles& files) {
  const Bindings shapes = bind_arguments(request.shapes, declared, "input");

  GivenInputs given{.planning = request.planning};
  given.tensors.resize(declared.size());
  for (size_t i = 0; i < declared.size(); ++i) {
    TensorInfo input = declared[i];
    const std::optional<std::string>& shape = shapes[i];
    if (shape) {
      // A picture is held to this shape as it would be to one that the model fixes.
      input.type.shape = to_shape(given.planning.shapes[input.name] = parse_sizes(*shape));
    }
    if (const std::optional<std::string>& file = files.paths[i]) {
      const Tensor& tensor =
          given.tensors[i].emplace(read_input(*file, declared, i, input, request.reading));
      if (shape && tensor.type().shape != input.type.shape) {
        refuse("{}: its shape is {}, but --shape says {}", *file, to_string(tensor.sizes()),
               *shape);
      }
      given.planning.shapes[input.name] = tensor.sizes();
    }
  }
  return given;
}

GivenInputs read_inputs(const Request& request, const std::vector<TensorInfo>& declared) {
  const std::vector<InputFiles> inferences = group_input_files(request, declared);
  if (inferences.size() > 1) {
    refuse("no input is left for '{}'; only `inlay run` takes several files in turn",
           inferences[1].first);
  }
  return read_inputs(request, declared, inferences.front());
}

std::vector<Tensor> seed_missing(GivenInputs& given, const Plan& plan) {
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < given.tensors.size(); ++i) {
    std::optional<Tensor>& tensor = given.tensors[i];
    tensors.push_back(tensor ? std::move(*tensor) : seeded_tensor(plan.inputs()[i].type));
  }
  return tensors;
}

}  // namespace inlay::cli
