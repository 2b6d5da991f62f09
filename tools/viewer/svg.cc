// The still picture: a heading, then a chart for each arena. Its look is in still.css.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/common/text.h"
#include "tools/viewer/arenas.h"
#include "tools/viewer/viewer.h"

namespace inlay::viewer {
namespace {

using tools::format_bytes;

constexpr std::string_view kStyle =
#include "tools/viewer/still.css.inc"
    ;

// In pixels. The width is about that of a README's column, so that text keeps its size there.
constexpr double kWidth = 900;
constexpr double kMargin = 24;
constexpr double kPlotLeft = 84;
constexpr double kPlotRight = kWidth - kMargin;
constexpr double kCaptionRight = kPlotLeft - 10;
constexpr double kLiveHeight = 52;
constexpr double kPlotHeight = 300;
constexpr double kHeadingHeight = 72;
constexpr double kLineHeight = 18;
constexpr double kPadding = 6;
constexpr double kCharacterWidth = 6.2;  // A generous mean: the reader's font cannot be measured.
constexpr size_t kShortestLabel = 8;     // Fewer characters say nothing.
constexpr int64_t kMostByteTicks = 8;
constexpr int64_t kMostStepTicks = 24;

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : tools::printable(text)) {
    if (c == '&') {
      escaped += "&amp;";
    } else if (c == '<') {
      escaped += "&lt;";
    } else if (c == '>') {
      escaped += "&gt;";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

// As much of the text as fits, which may be nothing.
std::string fit(std::string_view text, double width) {
  std::string shown = tools::printable(text);
  const auto room = static_cast<size_t>(std::max(width / kCharacterWidth, 0.0));
  if (tools::count_characters(shown) <= room) return shown;
  if (room < kShortestLabel) return "";
  size_t length = room - 1;
  while (tools::count_characters(shown.substr(0, length + 1)) < room) ++length;
  return shown.substr(0, length) + "…";
}

double ratio(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

double width_of(std::string_view text) {
  return kCharacterWidth * static_cast<double>(tools::count_characters(text));
}

// Collects elements. A `style` is a list of classes in still.css.
class Drawing {
 public:
  template <class... Args>
  void add(fmt::format_string<Args...> element, Args&&... args) {
    elements_ += fmt::format(element, std::forward<Args>(args)...) + '\n';
  }

  void text(std::string_view style, double x, double y, std::string_view text) {
    if (text.empty()) return;
    add(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", style, x, y, escape(text));
  }

  void rule(std::string_view style, double left, double right, double y) {
    add(R"(<path class="{}" d="M{:.1f} {:.1f}H{:.1f}"/>)", style, left, y, right);
  }

  std::string finish(double height) const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)"
        "\n<style>\n{2}</style>\n"
        R"(<rect class="paper" x="0.5" y="0.5" width="{3}" height="{4}" rx="10"/>)"
        "\n{5}</svg>\n",
        kWidth, height, kStyle, kWidth - 1, height - 1, elements_);
  }

 private:
  std::string elements_;
};

// One arena. Steps run to the right, under the sweeps, the live bytes and the buffers.
class Chart {
 public:
  Chart(Drawing& drawing, const PlanReport& plan, const Arena& arena, double top)
      : drawing_(drawing),
        plan_(plan),
        arena_(arena),
        top_(top),
        live_top_(top + (plan.sweeps.empty() ? 1.5 : 3.5) * kLineHeight),
        floor_(live_top_ + kLiveHeight + kLineHeight + kPlotHeight) {}

  // Returns where the chart ends.
  double draw() {
    draw_axes();
    if (!plan_.sweeps.empty())
      drawing_.text("faint end", kCaptionRight, bracket_line() - kPadding, "band rows");
    for (const SweepReport& sweep : plan_.sweeps) draw_sweep(sweep);
    for (const size_t buffer : arena_.buffers) draw_buffer(plan_.buffers[buffer]);
    draw_live_bytes();
    return floor_ + 2 * kLineHeight;
  }

 private:
  double x(int64_t step) const {
    return std::lerp(kPlotLeft, kPlotRight, ratio(step, std::ssize(plan_.steps)));
  }
  double middle(int64_t step) const { return (x(step) + x(step + 1)) / 2; }
  double y(int64_t offset) const { return floor_ - kPlotHeight * ratio(offset, arena_.bytes); }
  double bracket_line() const { return top_ + 2 * kLineHeight; }

  void draw_axes() {
    const auto byte_stride =
        static_cast<int64_t>(std::bit_ceil<uint64_t>(arena_.bytes / kMostByteTicks + 1));
    for (int64_t offset = 0; offset <= arena_.bytes; offset += byte_stride) {
      std::string label = format_bytes(offset);
      if (const size_t zeros = label.find(".00"); zeros != std::string::npos) label.erase(zeros, 3);
      drawing_.rule("grid", kPlotLeft - kPadding, kPlotRight, y(offset));
      drawing_.text("faint end", kCaptionRight, y(offset) + 4, label);
    }

    const int64_t steps = std::ssize(plan_.steps);
    int64_t stride = 1;
    for (size_t i = 0; stride * kMostStepTicks < steps; ++i) {
      stride = i % 3 == 1 ? stride * 5 / 2 : stride * 2;  // 1, 2, 5, 10, 20...
    }
    const double baseline = floor_ + kLineHeight;
    drawing_.text("faint end", kCaptionRight, baseline, "step");
    for (int64_t step = 0; step < steps; step += stride) {
      drawing_.text("faint middle", middle(step), baseline, std::to_string(step));
    }
  }

  void draw_sweep(const SweepReport& sweep) {
    const double left = x(sweep.first) + 1;
    const double right = x(sweep.last + 1) - 1;
    const double line = bracket_line();
    const std::string bands = tools::describe_bands(sweep);
    drawing_.add(R"(<path class="bracket" d="M{:.1f} {:.1f}v-6H{:.1f}v6"><title>{}</title></path>)",
                 left, line + kPadding, right, escape(bands + ": " + sweep.reason));
    const double centre = (left + right) / 2;
    if (width_of(bands) <= right - left) {
      drawing_.text("sweep middle", centre, line - kLineHeight - 3, bands);
      drawing_.text("faint middle", centre, line - kPadding, fit(sweep.reason, right - left));
    } else {
      drawing_.text("sweep middle", centre, line - kPadding,
                    fit(std::to_string(sweep.band_rows), right - left));
    }
  }

  void draw_buffer(const BufferReport& buffer) {
    const double left = x(buffer.first);
    const double width = x(buffer.last + 1) - left;
    const double height = kPlotHeight * ratio(buffer.bytes, arena_.bytes);
    const double top = y(buffer.offset) - height;
    const std::string size = format_bytes(buffer.bytes);
    // A block gives up a seam to its neighbours. Of the thinnest, only the outline is left.
    drawing_.add(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}">)"
                 "<title>{}, {}</title></rect>",
                 buffer.kind, left + 1, top + 1, std::max(width - 2, 0.1),
                 std::max(height - 2, 0.1), escape(buffer.name), size);

    if (height < kLineHeight - 4) return;
    const double room = width - 2 * kPadding;
    const double baseline = top + std::min(height / 2 + 4, kLineHeight);
    if (height >= 2.2 * kLineHeight) {
      drawing_.text("label", left + kPadding, baseline, fit(buffer.name, room));
      if (width_of(size) <= room) drawing_.text("size", left + kPadding, baseline + 14, size);
    } else if (width_of(buffer.name + size) + kPadding <= room) {
      drawing_.text("label", left + kPadding, baseline, buffer.name);
      drawing_.text("size end", left + kPadding + room, baseline, size);
    } else {
      drawing_.text("label", left + kPadding, baseline, fit(buffer.name, room));
    }
  }

  void draw_live_bytes() {
    const std::vector<int64_t>& live = arena_.live_bytes;
    const double bottom = live_top_ + kLiveHeight;
    std::string path = fmt::format("M{} {}", kPlotLeft, bottom);
    for (int64_t step = 0; step < std::ssize(live); ++step) {
      if (step > 0 && live[step] == live[step - 1]) continue;
      path += fmt::format("H{:.1f}V{:.1f}", x(step),
                          bottom - kLiveHeight * ratio(live[step], arena_.lower_bound));
    }
    drawing_.add(R"(<path class="live" d="{}H{}V{}"/>)", path, kPlotRight, bottom);
    drawing_.text("faint end", kCaptionRight, bottom - kLiveHeight / 2 + 4, "live bytes");
    drawing_.rule("bound", kPlotLeft, kPlotRight, live_top_);
    drawing_.rule("bound", kPlotLeft, kPlotRight, y(arena_.lower_bound) - 1);

    const double peak = middle(arena_.peak_step);
    const bool on_left = peak < kWidth / 2;
    drawing_.add(R"(<circle class="peak" cx="{:.1f}" cy="{}" r="4"/>)", peak, live_top_);
    drawing_.text(on_left ? "peak" : "peak end", peak + (on_left ? kPadding : -kPadding),
                  live_top_ - kPadding,
                  fmt::format("{} peak {}", arena_.group, format_bytes(arena_.lower_bound)));
  }

  Drawing& drawing_;
  const PlanReport& plan_;
  const Arena& arena_;
  double top_;
  double live_top_;
  double floor_;  // Of offset 0.
};

void draw_heading(Drawing& drawing, const PlanReport& plan, std::string_view title) {
  const MemoryReport& memory = plan.memory;
  drawing.text("heading", kMargin, kMargin + 12, fit(title, kWidth / 2));
  std::string summary = fmt::format(
      "{} in all: {} of weights and an arena of {}, {}.", format_bytes(memory.total_bytes),
      format_bytes(memory.weights_bytes), format_bytes(memory.arena_bytes),
      tools::describe_excess(memory.arena_bytes, memory.lower_bound_bytes));
  if (memory.unshared_bytes > memory.arena_bytes) {
    summary += fmt::format(" Without reuse it would be {}.", format_bytes(memory.unshared_bytes));
  }
  drawing.text("summary", kMargin, kMargin + 32, summary);
}

void draw_legend(Drawing& drawing, double baseline) {
  constexpr double kSample = 16;
  double left = kPlotLeft;
  const auto name = [&](std::string_view label) {
    drawing.text("faint", left + kSample + kPadding, baseline, label);
    left += 2 * kSample + kPadding + width_of(label);
  };
  for (const std::string_view kind : {"activation", "rolling", "scratch"}) {
    drawing.add(R"(<rect class="{}" x="{:.1f}" y="{}" width="{}" height="10" rx="2"/>)", kind, left,
                baseline - 9, kSample);
    name(kind);
  }
  drawing.rule("bound", left, left + kSample, baseline - 4);
  name("lower bound");
}

}  // namespace

std::string to_svg(const PlanReport& plan, const Annotations& annotations) {
  Drawing drawing;
  draw_heading(drawing, plan, annotations.title);
  const std::vector<Arena> arenas = find_arenas(plan);
  if (arenas.empty()) return drawing.finish(kHeadingHeight + kPadding);

  double top = kHeadingHeight;
  for (const Arena& arena : arenas) top = Chart(drawing, plan, arena, top).draw();
  draw_legend(drawing, top + kPadding);
  return drawing.finish(top + kMargin);
}

}  // namespace inlay::viewer
