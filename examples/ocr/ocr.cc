// Prints the text of a page, a line at a time, with PP-OCRv4's two networks.
//
//   ocr DETECTOR.onnx RECOGNISER.onnx CHARACTERS.txt PAGE.png
//
// Each line has a width of its own, and one session replans for them all.

#include <inlay/inlay.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <fstream>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "examples/ocr/picture.h"

namespace {

// These follow from how the networks were trained.
constexpr int64_t kPageGranule = 32;  // The detector halves the page five times.
constexpr float kTextThreshold = 0.3F;
constexpr float kShrinkRatio =
    1.6F;  // It marks the core of a line, in by area / perimeter times this.
constexpr int64_t kLineHeight = 48;

constexpr float kLeastCore = 3;  // Thinner patches are specks.

struct Result {
  inlay::Sizes sizes;
  std::vector<float> elements;
};

// A network that takes one picture, of any size.
class Network {
 public:
  Network(const char* path, Size usual) : Network(inlay::Model::load(path), usual) {}

  Result run(const std::vector<float>& planes, Size size) {
    const inlay::Plan plan = session_.reshape({{input_, {1, 3, size.height, size.width}}});
    Result result = {inlay::to_sizes(plan.outputs()[0].type.shape)};
    result.elements.resize(inlay::element_count(result.sizes));
    session_.run({planes}, {result.elements});
    return result;
  }

 private:
  Network(const inlay::Model& model, Size usual)
      : input_(model.inputs()[0].name),
        session_(model.plan({.shapes = {{input_, {1, 3, usual.height, usual.width}}}})) {}

  std::string input_;
  inlay::Session session_;
};

// From the top down. Lines are taken to be level.
std::vector<Rectangle> find_lines(const char* detector, const Picture& page) {
  const auto padded = [](int64_t size) {
    return (size + kPageGranule - 1) / kPageGranule * kPageGranule;
  };
  const Size size = {padded(page.size().width), padded(page.size().height)};
  const Rectangle all = {0, 0, static_cast<float>(size.width), static_cast<float>(size.height)};
  const Result map = Network(detector, size).run(page.planes(all, size), size);

  std::vector<Rectangle> lines;
  for (const Rectangle& core : patches_above(kTextThreshold, map.elements, size)) {
    if (std::min(core.width(), core.height()) < kLeastCore) continue;
    const float margin =
        kShrinkRatio * core.width() * core.height() / (2 * (core.width() + core.height()));
    lines.push_back(
        {core.left - margin, core.top - margin, core.right + margin, core.bottom + margin});
  }
  return lines;
}

// The recogniser's classes: no character, those of the file, and a space.
std::vector<std::string> read_characters(const char* path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::string(path) + " cannot be read");
  std::vector<std::string> characters = {""};
  for (std::string line; std::getline(file, line);) characters.push_back(line);
  characters.emplace_back(" ");
  return characters;
}

// Takes the likeliest class at each step along the line. A run of one class is one character.
std::string decode(const Result& chances, std::span<const std::string> characters) {
  if (chances.sizes.back() != std::ssize(characters)) {
    throw std::runtime_error("the list of characters is not this recogniser's");
  }
  std::string text;
  int64_t previous = 0;
  for (std::span rest(chances.elements); !rest.empty(); rest = rest.subspan(characters.size())) {
    const int64_t best = std::ranges::max_element(rest.first(characters.size())) - rest.begin();
    if (best != previous) text += characters[best];
    previous = best;
  }
  return text;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) {
    std::cerr << "usage: ocr DETECTOR.onnx RECOGNISER.onnx CHARACTERS.txt PAGE.png\n";
    return 2;
  }
  const Picture page(argv[4]);
  const std::vector<std::string> characters = read_characters(argv[3]);
  Network recogniser(argv[2], {kLineHeight, kLineHeight});
  for (const Rectangle& line : find_lines(argv[1], page)) {
    const int64_t width = std::lround(kLineHeight * line.width() / line.height());
    const Size size = {std::max(width, kLineHeight), kLineHeight};
    std::cout << decode(recogniser.run(page.planes(line, size), size), characters) << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
