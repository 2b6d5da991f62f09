// Weights as the kernels read them: panels of a few columns, each a row of biases and then the
// rows of the matrix, in the 32-bit words of a GEMM core.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ops/box.h"
#include "ops/cpu/kernels/kernels.h"
#include "ops/filter.h"
#include "ops/method.h"

namespace inlay::ops::cpu {

class Matrix {
 public:
  struct Panel {
    Range channels;
    int64_t width;        // The channels, rounded up to whole vectors.
    int64_t first_input;  // The first input channel of its group.
    int64_t offset;       // Of its [1 + rows][width] words in the packed weights.
  };

  struct Format {
    Core core;
    int64_t lanes;
    int64_t vectors;       // In a panel.
    int64_t last_vectors;  // The most in a group's last panel.

    // Whether each tap starts a new word, so that it can be multiplied on its own.
    bool taps_apart = false;

    // The inputs that the core sees hold this for a real zero. The biases make up for it.
    int32_t input_zero_point = 0;
  };

  Matrix(Filter filter, Format format);

  const Filter& filter() const { return filter_; }

  // Those that begin in `channels`. So any cut of the channels shares out the panels.
  std::span<const Panel> panels(Range channels) const;
  std::span<const Panel> panels() const { return panels_; }

  // The channels of `panels(channels)`.
  Range snap(Range channels) const;

  // Cuts at multiples of this share the panels out evenly.
  int64_t granule() const {
    return filter_.groups > 1 ? std::ssize(filter_.columns) / filter_.groups : panels_[0].width;
  }

  int64_t words() const { return words_; }

  Packing packing() const;

  // Some neighbouring panels of that.
  void pack(std::span<const Panel> panels, std::byte* destination) const;

 private:
  // How many elements lie between one tap's first and the next's.
  int64_t tap_stride() const;
  int64_t rows() const;

  void start_panel(const Panel& panel, std::byte* packed) const;
  template <class T, class Read>
  void pack_block(const Panel& panel, Range inputs, const Read& read, std::byte* packed) const;

  Filter filter_;
  Format format_;
  std::vector<Panel> panels_;
  int64_t words_ = 0;
};

}  // namespace inlay::ops::cpu
