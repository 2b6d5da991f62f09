#include "graph/constant.h"

#include <hwy/base.h>

#include <atomic>
#include <utility>

#include "base/fail.h"
#include "graph/definitions/checks.h"

namespace inlay::graph {
namespace {

uint64_t next_id() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

template <class Stored, class Wanted>
std::vector<Wanted> elements_of(const Constant& constant) {
  std::vector<Wanted> elements(constant.count());
  for (int64_t i = 0; i < std::ssize(elements); ++i) {
    elements[i] = hwy::ConvertScalarTo<Wanted>(constant.at<Stored>(i));
  }
  return elements;
}

}  // namespace

Constant::Constant(DType dtype, Sizes sizes, Bytes bytes)
    : dtype_(dtype), sizes_(std::move(sizes)), bytes_(std::move(bytes)), id_(next_id()) {
  check_dtype(dtype_);
  const int64_t needed = element_count(sizes_) * size_of(dtype_);
  require(std::cmp_equal(bytes_.size(), needed), "{} {} takes {} bytes, but there are {}",
          to_string(dtype_), to_string(sizes_), needed, bytes_.size());
}

std::vector<float> Constant::floats() const {
  if (dtype_ == DType::f16) return elements_of<hwy::float16_t, float>(*this);
  require(dtype_ == DType::f32, "the constant is {}, but must be f32 or f16", to_string(dtype_));
  return elements_of<float, float>(*this);
}

Sizes Constant::integers() const {
  if (dtype_ == DType::i32) return elements_of<int32_t, int64_t>(*this);
  require(dtype_ == DType::i64, "the constant is {}, but must be i32 or i64", to_string(dtype_));
  return elements_of<int64_t, int64_t>(*this);
}

}  // namespace inlay::graph
