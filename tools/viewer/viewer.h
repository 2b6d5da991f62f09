// Pictures of a plan's memory: a page to explore, and a still.

#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "inlay/plan_report.h"

namespace inlay::viewer {

struct Annotations {
  std::string title;  // Such as the model's name.

  // One for each step, or none if the plan was not timed.
  std::vector<std::chrono::duration<double, std::milli>> step_times;
};

// One HTML document that loads nothing else.
std::string to_html(const PlanReport& plan, const Annotations& annotations);

// Every arena, one below the other. Times are left out.
std::string to_svg(const PlanReport& plan, const Annotations& annotations);

}  // namespace inlay::viewer
