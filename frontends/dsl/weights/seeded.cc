// Weights made up from a seed. The standard library's distributions and hashes differ between
// platforms, so none is used.

#include <string_view>

#include "frontends/dsl/weights/source.h"
#include "inlay/weights.h"

namespace inlay {
namespace {

// The SplitMix64 generator.
class Random {
 public:
  Random(uint64_t seed, std::string_view name) : state_(seed) {
    for (const char letter : name) state_ = next() ^ static_cast<uint8_t>(letter);
  }

  // In [-1, 1), with no more bits than a float has.
  double uniform() { return static_cast<double>(next() >> 40) * 0x1p-23 - 1; }

 private:
  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

class Seeded : public dsl::WeightSource {
 public:
  explicit Seeded(uint64_t seed) : seed_(seed) {}

  std::string origin() const override { return "the seeded weights"; }
  std::vector<std::string> names() const override { return {}; }

  std::optional<graph::Constant> find(const dsl::Wanted& wanted) const override {
    Random random(seed_, wanted.name);
    std::vector<float> elements(element_count(wanted.sizes));
    for (float& element : elements) {
      // The product is exact in double, so a compiler that fuses it with the sum changes nothing.
      element = static_cast<float>(wanted.centre + wanted.spread * random.uniform());
    }
    return graph::Constant::of(wanted.sizes, elements);
  }

 private:
  uint64_t seed_;
};

}  // namespace

Weights seeded(uint64_t seed) { return std::make_shared<Seeded>(seed); }

}  // namespace inlay
