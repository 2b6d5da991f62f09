// Inlay's C++ API.
//
//   inlay::Model model = inlay::Model::load("upscaler.onnx");
//   inlay::Plan plan = model.plan({.shapes = {{"image", {1, 3, 360, 640}}}});
//   inlay::Session session(plan);
//   session.prepare();
//   for (auto& frame : frames) session.run({frame.small}, {frame.large});
//
// To write a network instead of loading one, see inlay/net.h.

#pragma once

// IWYU pragma: begin_exports
#include "inlay/arena.h"
#include "inlay/device_tensor.h"
#include "inlay/devices.h"
#include "inlay/error.h"
#include "inlay/layers.h"
#include "inlay/log.h"
#include "inlay/model.h"
#include "inlay/net.h"
#include "inlay/npy_file.h"
#include "inlay/output_file.h"
#include "inlay/packing.h"
#include "inlay/plan.h"
#include "inlay/plan_options.h"
#include "inlay/plan_report.h"
#include "inlay/session.h"
#include "inlay/tensor_view.h"
#include "inlay/types.h"
#include "inlay/weights.h"
// IWYU pragma: end_exports
