#include "tools/cli/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <string>

namespace inlay::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 300ms;  // Anything quicker would only flicker.
constexpr auto kFrame = 100ms;
constexpr size_t kWidth = 30;  // The whole line then fits a narrow terminal.

}  // namespace

ProgressBar::ProgressBar(size_t runs) : runs_(runs), next_drawing_(start_ + kPatience) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
}

RunOptions ProgressBar::follow(size_t run) {
  if (isatty(STDERR_FILENO) == 0) return {};
  return {.progress = [this, run](double share) { show(run, share); }};
}

void ProgressBar::show(size_t run, double share) {
  const Clock::time_point now = Clock::now();
  if (now < next_drawing_) return;
  next_drawing_ = now + kFrame;
  drawn_ = true;

  const double done = (static_cast<double>(run) + share) / static_cast<double>(runs_);
  const std::string filled(static_cast<size_t>(done * kWidth), '#');
  const std::string line = fmt::format(
      "\r[{:.<{}}] {:3}%  {} s{}\x1b[K", filled, kWidth, static_cast<int>(100 * done),
      (now - start_) / 1s, runs_ > 1 ? fmt::format("  run {} of {}", run + 1, runs_) : "");
  std::fputs(line.c_str(), stderr);
}

}  // namespace inlay::cli
