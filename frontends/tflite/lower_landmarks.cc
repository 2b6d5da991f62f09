// The custom operators with which MediaPipe's attention mesh looks again at the eyes and the lips.
// One fits a turned rectangle around some landmarks, one crops it from a feature map, and one maps
// the landmarks that are found in the crop back to the picture. They work on a few hundred numbers,
// so they are spelled out with ordinary operators.
//
// Points are rows of (x, y), in a tensor of 1 x n x 2. A transform is 1 x 4 x 4, and takes the
// column (x, y, 0, 1) of a crop to the picture.

#include <cmath>
#include <initializer_list>
#include <vector>

#include "frontends/tflite/flex_options.h"
#include "frontends/tflite/lowerings.h"

namespace inlay::tflite {
namespace {

using graph::Binary;
using graph::Clamp;
using graph::Unary;

constexpr int kVersion = 2;  // The first has other options, and other arithmetic.

// The mesh's crops are 16 pixels a side. The limit bounds the grid of points that a file can ask
// for.
constexpr int64_t kMaxCropSide = 1024;

// Far too small to move a landmark, and yet its square is a normal f32.
constexpr float kNudge = 1e-18F;

// A value of the graph, on which arithmetic adds nodes.
struct Term {
  Term apply(const graph::Op& op, std::vector<ValueId> others = {}) const {
    others.insert(others.begin(), id);
    return {node, node->add(op, others)};
  }
  Term constant(const Sizes& sizes, const std::vector<float>& elements) const {
    return {node, node->add(graph::Constant::of(sizes, elements))};
  }

  Term combine(Binary::Kind kind, Term other) const { return apply(Binary{kind}, {other.id}); }
  Term operator+(Term other) const { return combine(Binary::Kind::add, other); }
  Term operator-(Term other) const { return combine(Binary::Kind::subtract, other); }
  Term operator*(Term other) const { return combine(Binary::Kind::multiply, other); }
  Term operator/(Term other) const { return combine(Binary::Kind::divide, other); }
  Term operator+(float number) const { return *this + constant({}, {number}); }
  Term operator*(float number) const { return *this * constant({}, {number}); }

  Term times(Term matrix) const { return apply(graph::MatMul{}, {matrix.id}); }
  Term times_transposed(Term matrix) const {
    return apply(graph::MatMul{.transpose_b = true}, {matrix.id});
  }
  Term floor() const { return apply(Unary{Unary::Kind::floor}); }
  Term reduce(graph::Reduce::Kind kind, int64_t axis) const {
    return apply(graph::Reduce{.kind = kind, .axes = {axis}});
  }

  Term reshape(const Sizes& sizes) const {
    return apply(graph::Reshape{}, {node->add_list(sizes)});
  }
  Term join(int64_t axis, Term other) const { return apply(graph::Concat{axis}, {other.id}); }
  Term pick(int64_t axis, const Sizes& indices) const {
    return apply(graph::Gather{axis}, {node->add_list(indices)});
  }

  Node* node;
  ValueId id;
};

void check_version(Node& node) {
  if (node.version() != kVersion) unsupported("version {}", node.version());
}

// An f32 input that holds a batch of one.
Term single(Node& node, size_t position, int64_t rank) {
  const ValueId id = node.input(position);
  const TensorType type = node.type(id);
  require(type.dtype == DType::f32 && node.rank(id) == rank,
          "input {} ({}) must be f32, with {} axes", position, to_string(type), rank);
  if (node.known_size(id, 0) != 1) unsupported("a batch");
  return {&node, id};
}

int64_t crop_side(const FlexOptions& options, const char* name) {
  const int64_t side = options.integer(name);
  require(side > 0 && side <= kMaxCropSide, "'{}' is {}, but must be from 1 to {}", name, side,
          kMaxCropSide);
  return side;
}

Term transformed(Term points, Term transform) {
  const Term rows = transform.pick(1, {0, 1});
  return points.times_transposed(rows.pick(2, {0, 1})) + rows.pick(2, {3}).reshape({2});
}

// The crop's x and y directions, as two points. They are turned so that `line`, seen from the crop,
// has the given angle. A line of no length counts as level.
Term crop_directions(Term line, float angle) {
  line = line + line.constant({2}, {kNudge, 0});
  const Term length =
      (line * line).reduce(graph::Reduce::Kind::sum, 2).apply(Unary{Unary::Kind::sqrt});
  const float cos = std::cos(angle);
  const float sin = std::sin(angle);
  const Term turn = line.constant({2, 4}, {cos, -sin, sin, cos, sin, cos, -cos, sin});
  return (line / length).times(turn).reshape({1, 2, 2});
}

void landmarks_to_transform_matrix(Node& node) {
  check_version(node);
  const FlexOptions options(
      node, {"left_rotation_idx", "right_rotation_idx", "target_rotation_radians", "subset_idxs",
             "scale_x", "scale_y", "output_width", "output_height"});
  const Term points = single(node, 0, 3).pick(2, {0, 1});
  const Term line = points.pick(1, {options.integer("right_rotation_idx")}) -
                    points.pick(1, {options.integer("left_rotation_idx")});
  const Term directions = crop_directions(line, options.real("target_rotation_radians"));

  // The subset's bounds along those directions, enlarged about their middle.
  const Term subset = points.pick(1, options.integers("subset_idxs")).times_transposed(directions);
  const Term high = subset.reduce(graph::Reduce::Kind::max, 1);
  const Term low = (subset * -1).reduce(graph::Reduce::Kind::max, 1) * -1;
  const Term size =
      (high - low) * points.constant({2}, {options.real("scale_x"), options.real("scale_y")});
  const Term corner = ((high + low - size) * 0.5F).times(directions);

  const Term pixels =
      points.constant({2}, {static_cast<float>(crop_side(options, "output_width")),
                            static_cast<float>(crop_side(options, "output_height"))});
  const Term steps = directions * (size / pixels).reshape({2, 1});
  // Those three points are the first, second and last columns of the upper two rows.
  const Term entries = steps.join(1, corner).reshape({6}).join(0, points.constant({2}, {0, 1}));
  node.produce(
      entries.pick(0, {0, 2, 6, 4, 1, 3, 6, 5, 6, 6, 7, 6, 6, 6, 6, 7}).reshape({1, 4, 4}).id);
}

// A landmark's z, if it has one, stays as it is.
void transform_landmarks(Node& node) {
  check_version(node);
  const FlexOptions none(node, {});
  const Term landmarks = single(node, 0, 3);
  const int64_t dimensions = node.known_size(landmarks.id, 2);
  require(dimensions == 2 || dimensions == 3, "a landmark has {} coordinates, but must have 2 or 3",
          dimensions);
  const Term points = transformed(landmarks.pick(2, {0, 1}), single(node, 1, 3));
  node.produce(dimensions == 2 ? points.id : points.join(2, landmarks.pick(2, {2})).id);
}

std::vector<float> pixel_centres(int64_t height, int64_t width) {
  std::vector<float> points;
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      points.insert(points.end(), {static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F});
    }
  }
  return points;
}

// The two pixels around each position along an axis, as n x 2. Beyond the first and the last pixel,
// both weights are zero.
struct Taps {
  Term indices;
  Term weights;
};

Taps taps_at(Term positions, int64_t size) {
  const auto last = static_cast<float>(size - 1);
  const auto unless_negative = [](Term x) { return (x.floor() + 1).apply(Clamp{0, 1}); };
  const Term inside = unless_negative(positions) * unless_negative(positions * -1 + last);
  const Term low = positions.floor();
  const Term fraction = positions - low;
  return {.indices = low.join(1, low + 1).apply(Clamp{0, last}).apply(graph::Cast{DType::i64}),
          .weights = (fraction * -1 + 1).join(1, fraction) * inside};
}

void transform_tensor_bilinear(Node& node) {
  check_version(node);
  const FlexOptions options(node, {"output_height", "output_width"});
  const int64_t height = crop_side(options, "output_height");
  const int64_t width = crop_side(options, "output_width");
  const Term image = single(node, 0, 4);
  const int64_t rows = node.known_size(image.id, 1);
  const int64_t columns = node.known_size(image.id, 2);

  const Term centres = image.constant({1, height * width, 2}, pixel_centres(height, width));
  const Term sources = (transformed(centres, single(node, 1, 3)) + -0.5F).reshape({-1, 2});
  const Taps x = taps_at(sources.pick(1, {0}), columns);
  const Taps y = taps_at(sources.pick(1, {1}), rows);

  // Each output pixel has four corners: both rows, in both columns.
  const Sizes row_of_corner = {0, 0, 1, 1};
  const Sizes column_of_corner = {0, 1, 0, 1};
  const Term indices = y.indices.pick(1, row_of_corner) * Term{&node, node.add_list({columns})} +
                       x.indices.pick(1, column_of_corner);
  const Term weights = y.weights.pick(1, row_of_corner) * x.weights.pick(1, column_of_corner);
  const Term corners = image.reshape({rows * columns, -1}).apply(graph::Gather{}, {indices.id});
  node.produce(weights.reshape({-1, 1, 4}).times(corners).reshape({1, height, width, -1}).id);
}

}  // namespace

Lowerings landmark_lowerings() {
  return {
      {"custom Landmarks2TransformMatrix", landmarks_to_transform_matrix},
      {"custom TransformLandmarks", transform_landmarks},
      {"custom TransformTensorBilinear", transform_tensor_bilinear},
  };
}

}  // namespace inlay::tflite
