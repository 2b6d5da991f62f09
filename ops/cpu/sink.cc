#include "ops/cpu/sink.h"

namespace inlay::ops::cpu {

Sink Sink::subsample(Lattice y, Lattice x, int64_t rows) const {
  Sink part = {output.subsample(y, x), rows, element, stages};
  for (int i = 0; i < kMaxOperands; ++i) part.operands[i] = operands[i].subsample(y, x);
  return part;
}

void point_at_pixels(const Image& image, int64_t height, const Box& chunk, std::byte** table) {
  const int64_t columns = chunk.columns.size();
  for_each_row(chunk.rows, height, [&](int64_t n, int64_t y, int64_t index) {
    point_along(image.run(n, y, {chunk.columns.begin}), columns, table + index * columns);
  });
}

ChunkStore::ChunkStore(const Sink& sink, const Box& chunk) : sink_(sink) {
  point_at_pixels(sink.output, sink.height, chunk, pixels_.data());
  for (int i = 0; i < kMaxOperands && sink.operands[i].data != nullptr; ++i) {
    point_at_pixels(sink.operands[i], sink.height, chunk, operands_[i].data());
  }
}

Store ChunkStore::from(int64_t first) const {
  Store store = {.pixels = &pixels_[first], .element = sink_.element, .stages = sink_.stages};
  for (int i = 0; i < kMaxOperands; ++i) store.operands[i] = &operands_[i][first];
  return store;
}

void pass_through(const Kernels& kernels, const Image& input, Element element, const Sink& sink,
                  const Box& chunk, PixelScale scale) {
  using enum GatherTask::Kind;
  PixelTable inputs;
  point_at_pixels(input, sink.height, chunk, inputs.data());
  kernels.gather({.kind = scale.centres != nullptr   ? standardize
                          : scale.weights != nullptr ? sum
                                                     : maximum,
                  .input = element,
                  .inputs = inputs.data(),
                  .pixels = chunk.pixels(),
                  .weights = scale.weights,
                  .centres = scale.centres,
                  .channels = chunk.channels,
                  .store = ChunkStore(sink, chunk).from()});
}

}  // namespace inlay::ops::cpu
