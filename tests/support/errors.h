// Checking that something is refused, and what the refusal says.

#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>

#include "inlay/error.h"

namespace inlay::testing {

// Checks that `work` throws an Error with this code, whose message has all of `phrases`.
template <class Work>
void check_error(ErrorCode code, std::initializer_list<std::string> phrases, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    const std::string message = error.what();
    INFO("the message is: ", message);
    CHECK(static_cast<int>(error.code()) == static_cast<int>(code));
    for (const std::string& phrase : phrases) {
      CHECK_MESSAGE(message.find(phrase) != std::string::npos, "it lacks: ", phrase);
    }
    return;
  }
  FAIL_CHECK("nothing was thrown; expected a message with: ", *phrases.begin());
}

}  // namespace inlay::testing
