// The ways to slide a filter over an image. Conv, MatMul and each phase of a Deconv are all built
// from these.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "graph/geometry.h"
#include "ops/cpu/image.h"
#include "ops/cpu/kernels/kernels.h"
#include "ops/cpu/matrix.h"
#include "ops/cpu/sink.h"

namespace inlay::ops::cpu {

class Convolution {
 public:
  struct Job {
    const Image& input;
    const Sink& sink;
    Box box;
    const std::byte* weights;  // As packing() makes them.
    std::byte* scratch;
  };

  // It works best on whole tiles of rows by columns, and on this many of them at once.
  struct Grain {
    int64_t rows = 1;
    int64_t columns = 1;
    int64_t tiles = 1;
  };

  virtual ~Convolution() = default;

  virtual const Matrix& matrix() const = 0;
  virtual Packing packing() const { return matrix().packing(); }
  virtual int64_t weight_bytes() const { return matrix().words() * kWordBytes; }
  virtual Grain grain() const { return {}; }
  virtual int64_t scratch_bytes() const = 0;
  virtual double cycles() const = 0;

  // Computes the box's pixels, in the channels `matrix().snap(box.channels)`.
  virtual void run(const Job& job) const = 0;
};

// What a Convolution is made from.
struct Layer {
  graph::Geometry geometry;
  Filter filter;
  int64_t images = 1;

  // Of a Conv or a Deconv.
  static Layer of(const Request& request);

  int64_t output_pixels() const { return images * geometry.y.output * geometry.x.output; }
};

// A GEMM over a table of pointers to the pixels under each tap. With one tap and no padding, those
// are simply the input's pixels.
std::unique_ptr<Convolution> table_convolution(const Kernels& kernels, const Layer& layer);

// Copies a small patch of the input, from any layout, and pads it. Each row of the window is then
// one run of memory, which keeps the GEMM's inner loop long however few the channels.
// Needs one group and no dilation.
std::unique_ptr<Convolution> patch_convolution(const Kernels& kernels, const Layer& layer);

// Needs a depthwise filter, and with bytes at most kMaxExactTaps.
std::unique_ptr<Convolution> depthwise_convolution(const Kernels& kernels, const Layer& layer);

}  // namespace inlay::ops::cpu
