#include "tools/cli/outputs.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>

#include "tools/cli/files/errors.h"
#include "tools/cli/files/interrupts.h"

namespace inlay::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPlaceholder = "{}";

// One spelling for each file. If a path is unreachable, opening it will say so.
fs::path identity_of(const std::string& path) {
  std::error_code unreachable;
  const fs::path file = weakly_canonical(fs::current_path() / path, unreachable);
  return unreachable ? fs::path(path) : file;
}

Bindings bind_outputs(const Request& request, const std::vector<TensorInfo>& declared) {
  Bindings paths = bind_arguments(request.outputs, declared, "output");
  const auto archive = std::ranges::find_if(request.outputs, [&](const std::string& argument) {
    return find_named(argument, declared) == nullptr && names_archive(argument);
  });
  if (archive == request.outputs.end()) return paths;
  for (std::optional<std::string>& path : paths) path = path.value_or(*archive);
  return paths;
}

// Hands out files, each once, and none that is still to be read.
class Claims {
 public:
  explicit Claims(const std::vector<InputFiles>& inferences) : several_(inferences.size() > 1) {
    for (const InputFiles& files : inferences) {
      for (const std::optional<std::string>& path : files.paths) {
        if (path) inputs_.insert(identity_of(*path));
      }
    }
  }

  std::string claim(std::string path, const InputFiles& inference) {
    if (size_t at = path.find(kPlaceholder); at != std::string::npos) {
      const std::string stem = fs::path(inference.first).stem().string();
      for (; at != std::string::npos; at = path.find(kPlaceholder, at + stem.size())) {
        path.replace(at, kPlaceholder.size(), stem);
      }
      if (inputs_.contains(identity_of(path))) {
        refuse("{} would replace an input; write to another folder or name", path);
      }
    } else if (several_) {
      refuse("{}: with several inputs, put {{}} where each one's name is to go, as in out/{{}}{}",
             path, fs::path(path).extension().string());
    }
    const auto [owner, is_new] = owners_.try_emplace(identity_of(path), &inference, path);
    if (owner->second.first != &inference) {
      refuse("{} and {} would both be written to {}", owner->second.first->first, inference.first,
             path);
    }
    if (!is_new && !names_archive(path)) {
      refuse("{} is given for two outputs; each needs a file of its own, or they can share a .npz",
             path);
    }
    return owner->second.second;
  }

 private:
  bool several_;
  std::set<fs::path> inputs_;
  std::map<fs::path, std::pair<const InputFiles*, std::string>> owners_;  // With its spelling.
};

PixelFormat output_format(const Request& request) {
  const PixelFormat& input = request.reading.format;
  return {.order = input.order,
          .scale = request.output_scale.value_or(input.scale),
          .mean = request.output_mean,
          .deviation = request.output_deviation};
}

}  // namespace

Model with_named_outputs(const Model& model, const Request& request) {
  const std::vector<TensorInfo> declared = model.outputs();
  std::vector<std::string> names;
  names.reserve(declared.size() + request.outputs.size());
  for (const TensorInfo& output : declared) names.push_back(output.name);
  for (const std::string& argument : request.outputs) {
    if (find_named(argument, declared) != nullptr) continue;
    const std::vector<TensorInfo> tensors = model.tensors();
    const TensorInfo* inner = find_named(argument, tensors);
    const std::optional<std::string> name = inner != nullptr ? inner->name : stray_name(argument);
    if (name && std::ranges::count(names, *name) == 0) names.push_back(*name);
  }
  return names.size() > declared.size() ? model.with_outputs(names) : model;
}

std::vector<Bindings> output_paths(const Request& request, const std::vector<TensorInfo>& declared,
                                   const std::vector<InputFiles>& inferences) {
  std::vector<Bindings> all(inferences.size(), bind_outputs(request, declared));
  Claims claims(inferences);
  for (size_t i = 0; i < all.size(); ++i) {
    for (std::optional<std::string>& path : all[i]) {
      if (path) path = claims.claim(*path, inferences[i]);
    }
  }
  return all;
}

OutputFiles::OutputFiles(const Request& request, const Bindings& paths,
                         const std::vector<TensorInfo>& declared, const Plan& plan) {
  std::vector<TensorInfo> outputs = plan.outputs();
  std::map<std::string, std::vector<size_t>> by_path;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::optional<std::string>& path = paths[i];
    if (!path) continue;
    TensorType& type = outputs[i].type;
    if (request.dequantize && type.quantization) type = {DType::f32, type.shape};
    by_path[*path].push_back(i);
    written_.push_back({.tensor = outputs[i], .path = *path});
  }
  for (const auto& [path, indices] : by_path) {
    std::vector<TensorInfo> held;
    for (const size_t index : indices) held.push_back(outputs[index]);
    if (names_archive(path)) {
      writers_.emplace_back(path, held);
    } else {
      writers_.emplace_back(path, held[0], declared[indices[0]].type.shape, output_format(request));
    }
    contents_.push_back(indices);
  }
}

std::vector<WrittenOutput> OutputFiles::write(const std::vector<Tensor>& outputs) && {
  const DeferInterrupts deferral;
  std::list<TensorWriter> writers = std::move(writers_);  // So that they tidy up in its shelter.
  auto indices = contents_.begin();
  for (TensorWriter& writer : writers) {
    TensorWriter::Tensors tensors;
    for (const size_t index : *indices++) tensors.push_back(&outputs[index]);
    writer.write(tensors);
  }
  check_interrupt();
  for (TensorWriter& writer : writers) writer.commit();
  return std::move(written_);
}

}  // namespace inlay::cli
