// Throwing an inlay::Error with a formatted message.

#pragma once

#include <fmt/format.h>

#include <concepts>
#include <utility>

#include "inlay/error.h"

namespace inlay {

template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(code, fmt::format(message, std::forward<Args>(args)...));
}

// Refuses something that is wrong. The arguments are evaluated even when the condition holds.
template <class... Args>
void require(bool condition, fmt::format_string<Args...> message, Args&&... args) {
  if (!condition) fail(ErrorCode::invalid, message, std::forward<Args>(args)...);
}

// Refuses something that is valid, but that Inlay lacks.
template <class... Args>
[[noreturn]] void unsupported(fmt::format_string<Args...> message, Args&&... args) {
  fail(ErrorCode::unsupported, message, std::forward<Args>(args)...);
}

// Runs `work`. An error that it throws gains the prefix "`context`: ". The context is text, or a
// function that is asked for the text only then.
template <class Context, class Work>
decltype(auto) in_context(const Context& context, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    if constexpr (std::invocable<Context>) {
      fail(error.code(), "{}: {}", context(), error.what());
    } else {
      fail(error.code(), "{}: {}", context, error.what());
    }
  }
}

}  // namespace inlay
