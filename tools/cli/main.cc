// The `inlay` program. Every failure ends here, as one message and an exit code.

#include <cerrno>
#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <system_error>

#include "inlay/error.h"
#include "inlay/log.h"
#include "tools/cli/command_line.h"
#include "tools/cli/files/interrupts.h"
#include "tools/cli/terminal.h"

namespace inlay::cli {
namespace {

void tell(std::string_view message) {
  std::fprintf(stderr, "inlay: %s\n", printable_lines(message).c_str());
}

int fail(ErrorCode code, std::string_view message) {
  tell(message);
  return code == ErrorCode::cancelled ? interrupt_code() : static_cast<int>(code);
}

void perform(const Invocation& invocation) {
  set_log_sink([](LogLevel /*level*/, std::string_view message) { tell(message); },
               invocation.verbose ? LogLevel::debug : LogLevel::warning);
  handle_interrupts();
  const auto [report, failure] = invocation.perform(invocation);
  if (std::fputs(report.c_str(), stdout) == EOF || std::fflush(stdout) == EOF) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
  if (failure) throw Error(*failure);
}

}  // namespace
}  // namespace inlay::cli

int main(int argc, char** argv) {
  using inlay::ErrorCode;
  using inlay::cli::fail;
  try {
    inlay::cli::perform(inlay::cli::parse_command_line(argc, argv));
    return 0;
  } catch (const inlay::Error& error) {
    return fail(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return fail(ErrorCode::system, "out of memory; `inlay plan` shows how much a shape needs");
  } catch (const std::exception& error) {
    return fail(ErrorCode::system, error.what());
  }
}
