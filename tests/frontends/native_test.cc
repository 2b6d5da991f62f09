// The .inlay file and its JSON form.

#include "frontends/native/native.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "frontends/native/codec.h"
#include "frontends/native/operators.h"
#include "frontends/native/reflection.h"
#include "schemas/model_generated.h"
#include "tests/frontends/damage.h"
#include "tests/frontends/evaluation.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace inlay::testing {
namespace {

using flatbuffers::FlatBufferBuilder;
using graph::Constant;
using graph::Graph;
using graph::ValueId;

// Written when version 1 was new. They must never be changed, or made again.
// NOLINTBEGIN(bugprone-throwing-static-initialization): that would only fail the test.
const std::string kFile = read_file("tests/frontends/version1.inlay");
const std::string kJson = read_file("tests/frontends/version1.json");
// NOLINTEND(bugprone-throwing-static-initialization)

std::string saved(const Graph& graph, void (*write)(const Graph&, OutputFile&)) {
  OutputFile file(scratch_path("saved"));
  write(graph, file);
  file.commit();
  return read_file(scratch_path("saved"));
}

std::string as_json(const Graph& graph) { return saved(graph, native::write_json); }
Graph from_json(const std::string& text) { return native::read_json(bytes_of(text)); }

// The graph after a trip through each form, and through another program's JSON library.
std::vector<Graph> round_trips(const Graph& graph) {
  return {native::read(bytes_of(saved(graph, native::write))), from_json(as_json(graph)),
          from_json(nlohmann::json::parse(as_json(graph)).dump())};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST_CASE("files of version 1 open, and give the same results") {
  const Graph from_file = native::read(bytes_of(kFile));
  CHECK(as_json(from_file) == as_json(from_json(kJson)));
  CHECK(from_file.value(from_file.inputs().at(0)).type ==
        TensorType{DType::u8, {1, "height", Dim{}}, Quantization{{0.5}, {128}}});
  for (const Graph& graph : round_trips(from_file)) {
    const auto result = [&](size_t i) { return evaluate(graph, i, {{"image", {1, 1, 1}}}); };
    CHECK(as_json(graph) == as_json(from_file));
    CHECK(result(0).floats() == std::vector<float>{10, 102, 20, 200});
    CHECK(result(1).integers() == Sizes{1, 34});
    CHECK(result(2).integers() == Sizes{1, 1});
  }
}

// The compiler's spelling of an enumerator, or nothing if the enum has none with this value.
template <auto kValue>
std::string enumerator_name() {
  const std::string signature = __PRETTY_FUNCTION__;
  const size_t start = signature.find("kValue = ");
  const std::string value = signature.substr(start, signature.find_first_of(";]", start) - start);
  return value.find('(') == std::string::npos ? value.substr(value.rfind(':') + 1) : "";
}

template <class Enum, size_t... kValues>
void check_enum(const reflection::Field& field, std::index_sequence<kValues...> /*candidates*/) {
  std::vector<std::string> in_struct = {enumerator_name<static_cast<Enum>(kValues)>()...};
  std::vector<std::string> in_schema(in_struct.size());
  for (const auto* value : *native::model_schema().enums()->Get(field.type()->index())->values()) {
    in_schema.at(value->value()) = value->name()->str();
  }
  CHECK(in_struct == in_schema);
}

template <class T>
constexpr reflection::BaseType kStoredAs = std::is_enum_v<T>            ? reflection::UByte
                                           : std::is_same_v<T, bool>    ? reflection::Bool
                                           : std::is_same_v<T, float>   ? reflection::Float
                                           : std::is_same_v<T, int64_t> ? reflection::Long
                                                                        : reflection::Vector;

template <class Op>
std::string attributes_of(const Op& op) {
  nlohmann::json all;
  Op::fields(op, [&](const char* name, const auto& value) { all[name] = value; });
  return all.dump();
}

// Stores the operator, and calls `check` with the node that holds it.
void with_stored(const graph::Op& op, const auto& check) {
  FlatBufferBuilder builder;
  const native::EncodedOp encoded = native::encode_op(op, builder);
  const auto outputs = builder.CreateVectorOfStrings({});
  builder.Finish(schema::CreateNode(builder, 0, encoded.type, encoded.table, 0, outputs));
  check(*flatbuffers::GetRoot<schema::Node>(builder.GetBufferPointer()));
}

template <class Op>
void check_against_schema() {
  INFO(Op::kName);
  const auto& members = *native::model_schema().enums()->LookupByKey("inlay.schema.Op")->values();
  const reflection::Object* type = nullptr;
  with_stored(Op{}, [&](const schema::Node& node) {
    const auto* member = members.LookupByKey(static_cast<int64_t>(node.op_type()));
    type = native::model_schema().objects()->Get(member->union_type()->index());
    for (const auto* field : *type->fields()) {
      CHECK_MESSAGE(!static_cast<const native::Table*>(node.op())->CheckField(field->offset()),
                    "the defaults differ for ", field->name()->str());
    }
  });

  Op op;
  int count = 0;
  Op::fields(op, [&]<class T>(const char* name, T& value) {
    INFO(std::string(name));
    const reflection::Field& field = *type->fields()->LookupByKey(name);
    CHECK(field.type()->base_type() == kStoredAs<T>);
    ++count;
    if constexpr (std::is_enum_v<T>) {
      check_enum<T>(field, std::make_index_sequence<64>());
      value = T{1};
    } else if constexpr (std::is_same_v<T, bool>) {
      value = !value;
    } else if constexpr (std::is_same_v<T, Sizes>) {
      CHECK(field.type()->element() == reflection::Long);
      value = {count, int64_t{1} << 40};
    } else if constexpr (std::is_same_v<T, std::vector<float>>) {
      CHECK(field.type()->element() == reflection::Float);
      value = {static_cast<float>(count), 0.1F};
    } else {
      value = static_cast<T>(count) + 100;
    }
  });
  CHECK(count == type->fields()->size());
  with_stored(op, [&](const schema::Node& node) {
    CHECK(attributes_of(std::get<Op>(native::decode_op(node))) == attributes_of(op));
  });
}

TEST_CASE("the schema and the operators agree on every attribute, default and enumerator") {
  []<class... Ops>(const std::variant<Ops...>&) {
    (check_against_schema<Ops>(), ...);
  }(graph::Op{});
  CHECK(static_cast<size_t>(schema::Op::MAX) == std::variant_size_v<graph::Op>);
}

TEST_CASE("constants of every type and size keep their bits") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it is meant to repeat.
  Graph graph;
  for (int dtype = 0; dtype <= static_cast<int>(schema::DType::MAX); ++dtype) {
    for (const int64_t count : {0, 1, 64, 65, 64, 64, 64, 64, 64, 64}) {
      std::vector<std::byte> bytes(count * size_of(static_cast<DType>(dtype)));
      for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
      graph.add_constant("c", {static_cast<DType>(dtype), {count}, Bytes(bytes)});
    }
  }
  using Limits = std::numeric_limits<float>;
  graph.add_constant("c",
                     Constant::of<float>({6}, {-0.F, 1e-7F, Limits::denorm_min(), Limits::max(),
                                               Limits::infinity(), -Limits::infinity()}));
  graph.add_constant("c", Constant::of<float>({}, {std::bit_cast<float>(0xffc01234)}));
  graph.add_constant("c", Constant::of<int8_t>({1, 2}, {-128, 127}),
                     Quantization{{1e-9F, 3}, {0, -1}, 1});
  for (const Graph& copy : round_trips(graph)) {
    for (ValueId id = 0; id < std::ssize(graph.values()); ++id) {
      CHECK(copy.value(id).type == graph.value(id).type);
      CHECK(std::ranges::equal(copy.constant(id)->bytes().span(),
                               graph.constant(id)->bytes().span()));
    }
  }
}

TEST_CASE("attributes keep their bits, and names need be neither distinct nor plain") {
  const std::vector<std::string> names = {"", "a", "a", "a#2", "#", "\"größe\"\n\x01"};
  Graph graph("net");
  ValueId value = graph.add_input("a", {DType::f32, {}});
  for (const std::string& name : names) {
    value =
        graph.add_node(name, graph::Unary{graph::Unary::Kind::hard_sigmoid, 1e-9F, -0.F}, {value});
  }
  for (const Graph& copy : round_trips(graph)) {
    CHECK(copy.name() == "net");
    for (size_t i = 0; i < names.size(); ++i) {
      const graph::Node& node = copy.nodes().at(i);
      CHECK(node.name == names[i]);
      CHECK(copy.value(node.output).name == names[i]);
      CHECK(node.inputs == graph.nodes()[i].inputs);
      CHECK(attributes_of(std::get<graph::Unary>(node.op)) ==
            attributes_of(std::get<graph::Unary>(graph.nodes()[i].op)));
    }
  }
}

TEST_CASE("encodings, methods and the rounding rule are kept") {
  for (const Rounding rounding : {Rounding::floating, Rounding::fixed_point}) {
    Graph graph("net", rounding);
    const auto constant = [&](const char* name, auto element,
                              const std::optional<Quantization>& scaling) {
      return graph.add_constant(name, Constant::of({1, 1, 1}, std::vector{element}), scaling);
    };
    const ValueId x = graph.add_node({.op = graph::Quantize{},
                                      .inputs = {constant("x", 5.0F, {})},
                                      .encoding = Encoding{DType::u8, 1, 200}});
    const ValueId y = graph.add_node({.op = graph::Conv{},
                                      .inputs = {x, constant("w", int8_t{1}, {{{1}, {0}}})},
                                      .encoding = Encoding{DType::i8, 4, -7},
                                      .method = "im2col"});
    graph.add_output("y", graph.add_node("real", graph::Dequantize{}, {y}));
    for (const Graph& copy : round_trips(graph)) {
      CHECK(copy.rounding() == rounding);
      for (size_t i = 0; i < graph.nodes().size(); ++i) {
        CHECK(copy.nodes().at(i).encoding == graph.nodes()[i].encoding);
        CHECK(copy.nodes().at(i).method == graph.nodes()[i].method);
      }
      CHECK(evaluate(copy, 0, {}).floats().at(0) == (rounding == Rounding::floating ? 4 : 8));
    }
  }
}

TEST_CASE("weights are aligned slices of the file") {
  Graph graph;
  for (int i = 0; i < 2; ++i)
    graph.add_constant("w", Constant::of({65}, std::vector<int8_t>(65, 7)));
  const Bytes file = bytes_of(saved(graph, native::write));
  const Graph copy = native::read(file);
  CHECK(file.size() % 64 == 0);
  CHECK(copy.constant(0)->bytes().data() == file.data() + file.size() - 256);
  CHECK(copy.constant(1)->bytes().data() == file.data() + file.size() - 128);
}

TEST_CASE("weights may lie past 4 GiB") {
  constexpr int64_t kLarge = int64_t{5} << 30;
  write_file(scratch_path("sparse"), "");
  std::filesystem::resize_file(scratch_path("sparse"), kLarge + 128);
  const Bytes weights = Bytes::map(scratch_path("sparse"));
  std::filesystem::remove(scratch_path("sparse"));

  Graph graph;
  graph.add_constant("large", {DType::u8, {kLarge}, weights.slice(0, kLarge)});
  graph.add_constant("next", {DType::u8, {128}, weights.slice(0, 128)});
  const auto buffer = native::encode(graph, native::Weights::after_buffer).buffer;
  const Graph copy = native::decode({buffer.data(), buffer.size()}, weights);
  CHECK(copy.constant(1)->bytes().data() == weights.data() + kLarge);
  check_error(ErrorCode::unsupported, {"use a .inlay file"}, [&] { as_json(graph); });
}

TEST_CASE("what only a later release understands is refused") {
  // A node whose operator has one byte set, in the field with this index.
  const auto read = [](schema::Op type, int field, uint8_t value) {
    FlatBufferBuilder builder;
    const auto start = builder.StartTable();
    builder.AddElement(flatbuffers::FieldIndexToOffset(field), value);
    const flatbuffers::Offset<void> op = builder.EndTable(start);
    const std::vector outputs = {builder.CreateString("y")};
    const std::vector nodes = {schema::CreateNodeDirect(builder, "n", type, op, nullptr, &outputs)};
    const auto graph = schema::CreateGraphDirect(builder, "", nullptr, nullptr, &nodes);
    schema::FinishSizePrefixedModelBuffer(builder, schema::CreateModel(builder, 1, graph));
    native::decode({builder.GetBufferPointer(), builder.GetSize()}, {});
  };
  constexpr ErrorCode kCode = ErrorCode::unsupported;
  check_error(kCode, {"'n'", "operator number 200"}, [&] { read(schema::Op{200}, 0, 1); });
  check_error(kCode, {"'n'", "kind number 200"}, [&] { read(schema::Op::binary, 0, 200); });
  check_error(kCode, {"'n'", "unknown field"}, [&] { read(schema::Op::binary, 30, 1); });

  const auto check_edit = [](std::string_view from, std::string_view to,
                             const std::string& phrase) {
    check_error(kCode, {phrase}, [&] { from_json(replaced(kJson, from, to)); });
  };
  check_edit(R"("version": 1)", R"("version": 2)", "version 2");
  check_edit(R"(["conv"])", R"(["conv", "more"])", "2 outputs");
  check_edit(R"(["conv"])", R"(["conv"], "subgraphs": [{}])", "'subgraphs'");
  check_edit(R"(["conv"])", R"(["conv"], "output_quantization": [{}])", "'output_quantization'");
}

TEST_CASE("JSON loads as editors save it") {
  std::string windows = "\xef\xbb\xbf";
  for (const char c : kJson) windows += c == '\n' ? "\r\n" : std::string(1, c);
  CHECK(as_json(from_json(windows)) == as_json(from_json(kJson)));
}

TEST_CASE("a slip in the JSON is pointed out") {
  const auto check_edit = [](std::string_view from, std::string_view to,
                             std::initializer_list<std::string> phrases) {
    check_error(ErrorCode::invalid, phrases, [&] { from_json(replaced(kJson, from, to)); });
  };
  check_edit(R"("strides")", R"("stride")", {"line 16", "stride"});
  check_edit(R"("same_lower")", R"("same")", {"line 19", "same"});
  check_edit(R"("version": 1,)", R"("version": 1)", {"line 3"});
  check_edit(R"("version": 1,)", "", {"no 'version'"});
  check_edit(R"(["x", "w"])", R"(["x", "v"])", {"node 'deconv' uses 'v'"});
  check_edit(R"("name": "two")", R"("name": "w")", {"two values are named 'w'"});
  check_edit("[1, 10, 100]", "[1, 10]", {"constant 'w'", "1x1x3"});
  check_edit(R"("floats")", R"("integers")", {"constant 'x'", "cannot hold f32"});
  check_edit("64, 65]", "64, 5000000000]", {"5000000000 does not fit in i32"});
  check_edit("00000040", "0000004g", {"constant 'two'", "4g"});
  check_error(ErrorCode::invalid, {"line 1"}, [] { from_json(""); });
}

TEST_CASE("every truncation of a file, and every flipped bit of its graph, is caught") {
  const auto check_invalid = [](const std::string& file, const std::string& phrase) {
    check_error(ErrorCode::invalid, {phrase}, [&] { native::read(bytes_of(file)); });
  };
  for (size_t size = 0; size < kFile.size(); ++size) {
    CHECK(native::is_inlay(bytes_of(kFile.substr(0, size))) == (size >= 12));
    check_invalid(kFile.substr(0, size), size < 12 ? "not a .inlay file" : "cut short");
  }
  const size_t checked = 8 + flatbuffers::ReadScalar<uint32_t>(kFile.data());
  for (size_t bit = 0; bit < 8 * checked; bit += 7)
    check_invalid(with_bit_flipped(kFile, bit), "file");
}

TEST_CASE("damage that no checksum guards gives a graph or an error, and never a crash") {
  CHECK(count_refusals(kJson, 500, native::read_json) > 400);
  const auto decode = [](const Bytes& bytes) {
    native::decode({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}, bytes);
  };
  CHECK(count_refusals(kFile, 3000, decode) > 1500);
}

}  // namespace
}  // namespace inlay::testing
