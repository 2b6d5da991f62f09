// Weights from a directory of .npy files. A file is read when a layer asks for it.

#include <system_error>

#include "base/fail.h"
#include "frontends/dsl/weights/source.h"
#include "inlay/npy_file.h"
#include "inlay/weights.h"

namespace inlay {
namespace {

namespace fs = std::filesystem;

class NpyDirectory : public dsl::WeightSource {
 public:
  explicit NpyDirectory(fs::path path) : path_(std::move(path)) {
    std::error_code error;
    for (fs::directory_iterator entry(path_, error); entry != end(entry); entry.increment(error)) {
      if (entry->path().extension() == ".npy") files_.emplace(entry->path().stem(), entry->path());
    }
    require(!error, "cannot read {}: {}", path_.string(), error.message());
  }

  std::string origin() const override { return path_.string(); }
  std::vector<std::string> names() const override { return dsl::names_in(files_); }

  std::optional<graph::Constant> find(const dsl::Wanted& wanted) const override {
    const auto entry = files_.find(wanted.name);
    if (entry == files_.end()) return std::nullopt;
    const NpyFile file(entry->second);
    std::vector<std::byte> bytes(element_count(file.sizes()) * size_of(file.dtype()));
    file.read({bytes.data(), file.dtype(), file.sizes()});
    return graph::Constant(file.dtype(), file.sizes(), Bytes(std::move(bytes)));
  }

 private:
  fs::path path_;
  std::map<std::string, fs::path> files_;
};

}  // namespace

Weights npy_directory(const fs::path& path) { return std::make_shared<NpyDirectory>(path); }

}  // namespace inlay
