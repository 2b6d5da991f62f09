#include "frontends/tflite/flex_options.h"

#include <algorithm>

namespace inlay::tflite {

FlexOptions::FlexOptions(Node& node, std::initializer_list<std::string_view> known) {
  const Bytes bytes = node.custom_options();
  if (bytes.size() == 0) return;
  const auto* begin = reinterpret_cast<const uint8_t*>(bytes.data());
  buffer_.assign(begin, begin + bytes.size());
  buffer_.push_back(0);
  std::vector<uint8_t> visited;  // Without it, shared parts could take exponential time.
  require(bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE &&
              flexbuffers::VerifyBuffer(buffer_.data(), bytes.size(), &visited),
          "its options are damaged");
  map_ = flexbuffers::GetRoot(buffer_.data(), bytes.size()).AsMap();

  const flexbuffers::TypedVector names = map_.Keys();
  require(names.size() == map_.size(), "its options are damaged");
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string_view name = names[i].AsKey();
    if (std::ranges::count(known, name) == 0) node.refuse(fmt::format("option '{}'", name));
  }
}

int64_t FlexOptions::integer(const char* name) const {
  const flexbuffers::Reference option = map_[name];
  require(option.IsIntOrUint(), "option '{}' must be an integer", name);
  return option.AsInt64();
}

float FlexOptions::real(const char* name) const {
  const flexbuffers::Reference option = map_[name];
  require(option.IsNumeric(), "option '{}' must be a number", name);
  return option.AsFloat();
}

Sizes FlexOptions::integers(const char* name) const {
  const flexbuffers::Reference option = map_[name];
  require(option.IsTypedVector() && option.AsTypedVector()[0].IsIntOrUint(),
          "option '{}' must be a list of integers", name);
  const flexbuffers::TypedVector list = option.AsTypedVector();
  Sizes integers(list.size());
  for (size_t i = 0; i < list.size(); ++i) integers[i] = list[i].AsInt64();
  return integers;
}

}  // namespace inlay::tflite
