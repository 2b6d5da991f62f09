// The page is page/page.html, with its style, its script and the plan filled in.

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "tools/common/json.h"
#include "tools/common/text.h"
#include "tools/viewer/arenas.h"
#include "tools/viewer/viewer.h"

namespace inlay::viewer {
namespace {

using tools::Json;

constexpr std::string_view kPage =
#include "tools/viewer/page.html.inc"
    ;

constexpr std::string_view kStyle =
#include "tools/viewer/page.css.inc"
    ;

constexpr std::string_view kScript =
#include "tools/viewer/page.js.inc"
    ;

Json describe(const Arena& arena) {
  return {{"group", arena.group},
          {"buffers", arena.buffers},
          {"bytes", arena.bytes},
          {"live_bytes", arena.live_bytes},
          {"lower_bound", arena.lower_bound},
          {"peak_step", arena.peak_step}};
}

// The `Data` of page/data.d.ts.
Json page_data(const PlanReport& plan, const Annotations& annotations) {
  const MemoryReport& memory = plan.memory;
  Json data = {{"title", annotations.title},
               {"machine", tools::describe_machine(plan)},
               {"excess", tools::describe_excess(memory.arena_bytes, memory.lower_bound_bytes)},
               {"plan", tools::describe(plan)},
               {"arenas", tools::describe_all<Arena>(find_arenas(plan), describe)},
               {"step_ms", Json::array()}};
  for (const auto time : annotations.step_times) data["step_ms"].push_back(time.count());
  return data;
}

// Only a '<' can end a script element, and JSON has that only in strings, where it may be escaped.
std::string script_safe(std::string_view json) {
  std::string safe;
  for (const char c : json)
    safe += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return safe;
}

}  // namespace

std::string to_html(const PlanReport& plan, const Annotations& annotations) {
  const std::string data = script_safe(tools::dump(page_data(plan, annotations), /*indent=*/-1));
  return fmt::format(fmt::runtime(kPage), fmt::arg("style", kStyle), fmt::arg("script", kScript),
                     fmt::arg("data", data));
}

}  // namespace inlay::viewer
