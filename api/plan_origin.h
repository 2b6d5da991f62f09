// What a plan was made from, so that a session can make another for a new shape.

#pragma once

#include "inlay/model.h"
#include "inlay/plan.h"
#include "inlay/plan_options.h"

namespace inlay {

struct Plan::Origin {
  Model model;
  PlanOptions options;
};

}  // namespace inlay
