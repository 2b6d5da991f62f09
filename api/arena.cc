#include "inlay/arena.h"

#include "ops/method.h"
#include "runtime/memory/shared_arena.h"

namespace inlay {

static_assert(Arena::kAlignment == ops::kAlignment);

Arena::Arena() : shared_(std::make_shared<runtime::SharedArena>()) {}

Arena::Arena(std::span<std::byte> memory)
    : shared_(std::make_shared<runtime::SharedArena>(memory)) {}

int64_t Arena::bytes() const { return shared_->bytes(); }

}  // namespace inlay
