#include "frontends/tflite/file.h"

#include <algorithm>
#include <utility>

#include "frontends/tflite/tflite.h"

namespace inlay::tflite {
namespace {

constexpr uint32_t kFormatVersion = 3;

// The root table's offset and the file identifier.
constexpr size_t kHeadBytes = 8;

// Writers leave this in an offset that points nowhere, to keep the field from being dropped.
constexpr uint64_t kPlaceholderOffset = 1;

}  // namespace

bool is_tflite(const Bytes& bytes) {
  return bytes.size() >= kHeadBytes && schema::ModelBufferHasIdentifier(bytes.data());
}

File::File(Bytes bytes) : bytes_(std::move(bytes)) {
  require(is_tflite(bytes_), "not a TFLite file: the identifier '{}' is missing",
          schema::ModelIdentifier());
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes_.data()),
                                 std::min<size_t>(bytes_.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  require(schema::VerifyModelBuffer(verifier),
          "the TFLite file is damaged or cut short; copy or convert it again");
  model_ = schema::GetModel(bytes_.data());
  if (model_->version() != kFormatVersion) {
    unsupported("the file has version {} of the TFLite format, but Inlay reads {}",
                model_->version(), kFormatVersion);
  }
}

Bytes File::data_of(const schema::Tensor& tensor) const {
  if (tensor.buffer() == 0) return {};
  const schema::Buffer& buffer = entry_of(model_->buffers(), tensor.buffer(), "buffer");
  return locate(buffer.data(), buffer.offset(), buffer.size());
}

Bytes File::custom_options_of(const schema::Operator& op) const {
  return locate(op.custom_options(), op.large_custom_options_offset(),
                op.large_custom_options_size());
}

Bytes File::locate(const flatbuffers::Vector<uint8_t>* inside, uint64_t offset,
                   uint64_t size) const {
  if (offset > kPlaceholderOffset) return bytes_.slice(offset, size);
  if (inside == nullptr) return {};
  return bytes_.slice(reinterpret_cast<const std::byte*>(inside->data()) - bytes_.data(),
                      inside->size());
}

}  // namespace inlay::tflite
