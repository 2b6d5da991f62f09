#include "ops/cpu/matrix.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "ops/elements.h"

namespace inlay::ops::cpu {
namespace {

// Packing goes this many rows at a time, which stay in the first-level cache as columns fill them.
constexpr int64_t kPackRows = 64;

// The file's pages are given back after about this much, so that a weight is never held twice.
constexpr int64_t kReleaseBytes = 2 << 20;

}  // namespace

Matrix::Matrix(Filter filter, Format format) : filter_(std::move(filter)), format_(format) {
  const int64_t group_columns = std::ssize(filter_.columns) / filter_.groups;
  for (int64_t group = 0; group < filter_.groups; ++group) {
    const int64_t end = (group + 1) * group_columns;
    for (int64_t first = group * group_columns; first < end;) {
      const int64_t left = ceil_div(end - first, format.lanes);
      const int64_t width = (left <= format.last_vectors ? left : format.vectors) * format.lanes;
      panels_.push_back(
          {{first, std::min(first + width, end)}, width, group * filter_.depth, words_});
      first += width;
      words_ += width * (1 + rows());
    }
  }
}

int64_t Matrix::tap_stride() const {
  return round_up(filter_.depth, format_.taps_apart ? elements_per_word(format_.core) : 1);
}

int64_t Matrix::rows() const {
  return ceil_div(std::ssize(filter_.taps) * tap_stride(), elements_per_word(format_.core));
}

std::span<const Matrix::Panel> Matrix::panels(Range channels) const {
  const auto from = [&](int64_t channel) {
    return std::ranges::partition_point(
        panels_, [&](const Panel& panel) { return panel.channels.begin < channel; });
  };
  return {from(channels.begin), from(channels.end)};
}

Range Matrix::snap(Range channels) const {
  const std::span<const Panel> some = panels(channels);
  return some.empty() ? Range{} : Range{some.front().channels.begin, some.back().channels.end};
}

void Matrix::start_panel(const Panel& panel, std::byte* packed) const {
  if (format_.core != Core::floats || panel.width > panel.channels.size()) {
    std::memset(packed, 0, (1 + rows()) * panel.width * kWordBytes);
  }

  // The biases of a quantised layer are int32, and wrap around as its sums do.
  auto* sum_biases = reinterpret_cast<uint32_t*>(packed);
  for (int64_t lane = 0; lane < panel.channels.size(); ++lane) {
    const Filter::Column& column = filter_.columns[panel.channels.begin + lane];
    if (filter_.input.is_byte()) {
      sum_biases[lane] = column.sum_bias;
    } else {
      reinterpret_cast<float*>(packed)[lane] = column.bias;
    }
  }
}

template <class T, class Read>
void Matrix::pack_block(const Panel& panel, Range inputs, const Read& read,
                        std::byte* packed) const {
  constexpr uint64_t kPerWord = kWordBytes / sizeof(T);
  const int64_t width = panel.width;
  const int64_t depth_stride = filter_.depth_stride;
  const bool uncentred = format_.input_zero_point != 0;
  auto* sum_biases = reinterpret_cast<uint32_t*>(packed);
  for (int64_t lane = 0; lane < panel.channels.size(); ++lane) {
    const Filter::Column column = filter_.columns[panel.channels.begin + lane];
    T* to = reinterpret_cast<T*>(packed) + (width + lane) * kPerWord;
    uint64_t row = inputs.begin;
    int32_t total = 0;
    for (const int64_t tap : filter_.taps) {
      const int64_t from = column.offset + tap + inputs.begin * depth_stride;
      for (int64_t i = 0; i < inputs.size(); ++i) {
        const float centred = read(from + i * depth_stride) - static_cast<float>(column.zero_point);
        const auto weight = static_cast<T>(centred * column.scale);
        to[(row + i) / kPerWord * width * kPerWord + (row + i) % kPerWord] = weight;
        if (uncentred) total += static_cast<int32_t>(weight);
      }
      row += tap_stride();
    }
    if (uncentred) sum_biases[lane] -= static_cast<uint32_t>(total) * format_.input_zero_point;
  }
}

// A block is some input channels of one panel. They go in the order that the source has them.
void Matrix::pack(std::span<const Panel> panels, std::byte* destination) const {
  const auto place_of = [&](const Panel& panel) {
    return destination + (panel.offset - panels.front().offset) * kWordBytes;
  };
  for (const Panel& panel : panels) start_panel(panel, place_of(panel));

  const Bytes& source = filter_.weights.bytes();
  const int64_t inputs = ceil_div(kPackRows, std::max<int64_t>(std::ssize(filter_.taps), 1));
  const int64_t across = std::ssize(panels);
  const int64_t down = ceil_div(filter_.depth, inputs);
  const int64_t between_releases =
      ceil_div(std::ssize(panels_) * down, 1 + std::ssize(source) / kReleaseBytes);
  const int64_t before = (panels.data() - panels_.data()) * down;
  const bool inputs_first = across > 0 && filter_.columns.back().offset < filter_.depth_stride;
  with_reader(filter_.weights, [&](const auto& read) {
    for (int64_t block = 0; block < across * down; ++block) {
      const Panel& panel = panels[inputs_first ? block % across : block / down];
      const int64_t first = inputs * (inputs_first ? block / across : block % down);
      const Range some = {first, std::min(first + inputs, filter_.depth)};
      std::byte* packed = place_of(panel);
      if ((before + block + 1) % between_releases == 0 && std::ssize(source) > kReleaseBytes)
        source.release_pages();
      if (format_.core == Core::floats) pack_block<float>(panel, some, read, packed);
      if (format_.core == Core::pairs) pack_block<int16_t>(panel, some, read, packed);
      if (format_.core == Core::quads) pack_block<int8_t>(panel, some, read, packed);
    }
  });
}

Packing Matrix::packing() const {
  return {
      .key = fmt::format("panels {} {} {} {} {} {} ", static_cast<int>(format_.core), format_.lanes,
                         format_.vectors, format_.last_vectors, tap_stride(),
                         format_.input_zero_point) +
             filter_.key(),
      .bytes = words_ * kWordBytes,
      .source = filter_.weights.bytes(),
      .pack = [matrix =
                   *this](std::byte* destination) { matrix.pack(matrix.panels_, destination); },
  };
}

}  // namespace inlay::ops::cpu
