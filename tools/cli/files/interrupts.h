// What Ctrl-C does. An output is on disk only while it is being written, so at any other time the
// program can simply end. While one is, the writing is abandoned first.

#pragma once

namespace inlay::cli {

// From now on, SIGINT, SIGTERM and SIGHUP end the program with the code that a shell would give.
void handle_interrupts();

// While one lives, an interrupt is only noted, for check_interrupt() to find.
class DeferInterrupts {
 public:
  DeferInterrupts();
  ~DeferInterrupts();
  DeferInterrupts(const DeferInterrupts&) = delete;
  DeferInterrupts& operator=(const DeferInterrupts&) = delete;
};

// Throws ErrorCode::cancelled if one has been noted.
void check_interrupt();

// The exit code for the one that was noted.
int interrupt_code();

}  // namespace inlay::cli
