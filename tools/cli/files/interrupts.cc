#include "tools/cli/files/interrupts.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

#include "inlay/error.h"

namespace inlay::cli {
namespace {

std::atomic<int> deferrals = 0;
std::atomic<int> noted_signal = 0;
std::atomic<bool> on_terminal = false;

void say(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void on_signal(int signal) {
  noted_signal = signal;
  if (deferrals > 0) return;
  if (on_terminal) say("\r\x1b[K");  // Rubs out the progress bar.
  say("inlay: interrupted\n");
  _exit(interrupt_code());
}

}  // namespace

void handle_interrupts() {
  on_terminal = isatty(STDERR_FILENO) != 0;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(signal, on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

DeferInterrupts::DeferInterrupts() { ++deferrals; }
DeferInterrupts::~DeferInterrupts() { --deferrals; }

void check_interrupt() {
  if (noted_signal != 0) throw Error(ErrorCode::cancelled, "interrupted");
}

int interrupt_code() {
  constexpr int kKilled = 128;
  return kKilled + noted_signal;
}

}  // namespace inlay::cli
