#include "tools/cli/command_line.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <map>

#include "tools/cli/arguments.h"
#include "tools/cli/files/errors.h"
#include "tools/cli/json_reports.h"
#include "tools/cli/text_reports.h"

namespace inlay::cli {
namespace {

constexpr size_t kHelpColumn = 44;  // Room for the longest option.

using Setter = std::function<void(const std::string&)>;

// Declares one command's options. CLI11 hands each value over as text, which keeps the number of
// its templates to compile small.
class Options {
 public:
  explicit Options(CLI::App* command) : command_(command) {}

  // An option of one value, or a positional argument if `names` has no dash.
  CLI::Option* value(const std::string& names, const std::string& form, const std::string& help,
                     const Setter& set) const {
    const auto set_each = [set](const CLI::results_t& values) {
      for (const std::string& text : values) set(text);
      return true;
    };
    return command_->add_option(names, set_each, help)->type_name(form);
  }

  CLI::Option* path(const std::string& names, const std::string& help,
                    std::filesystem::path& path) const {
    return value(names, "FILE", help, [&path](const std::string& text) { path = text; });
  }

  // May be repeated.
  CLI::Option* list(const std::string& names, const std::string& form, const std::string& help,
                    std::vector<std::string>& list) const {
    return value(names, form, help, [&list](const std::string& text) { list.push_back(text); })
        ->take_all();
  }

  // May be repeated, and takes several at once.
  CLI::Option* files(const std::string& names, const std::string& help,
                     std::vector<std::string>& files) const {
    return list(names, "[NAME=]FILE", help, files)->expected(1, -1)->allow_extra_args();
  }

  template <class Integer>
  void count(const std::string& name, const std::string& help, int least, Integer& count) const {
    value(name, "N", help,
          [=, &count](const std::string& text) { count = parse_count(name, text, least); });
  }

  template <class Enum>
  void choice(const std::string& name, const std::string& help,
              const std::map<std::string, Enum>& choices, Enum& chosen) const {
    std::string form;
    for (const auto& [word, meaning] : choices) form += (form.empty() ? "" : "|") + word;
    value(name, form, help, [=, &chosen](const std::string& word) {
      if (!choices.contains(word)) refuse("{} takes {}, not '{}'", name, form, word);
      chosen = choices.at(word);
    });
  }

  void flag(const std::string& names, const std::string& help,
            const std::function<void()>& set) const {
    command_->add_flag_callback(names, set, help);
  }

  void flag(const std::string& names, const std::string& help, bool& given) const {
    flag(names, help, [&given] { given = true; });
  }

 private:
  CLI::App* command_;
};

template <class Report>
Options add_command(CLI::App& app, Invocation& invocation, const std::string& name,
                    Report (*command)(const Request&), const std::string& help) {
  CLI::App* subcommand = app.add_subcommand(name, help);
  subcommand->callback([&invocation, command] {
    invocation.perform = [command](const Invocation& parsed) {
      const Report report = command(parsed.request);
      Outcome outcome = {parsed.json ? to_json(report) : to_text(report)};
      if constexpr (requires { report.failure; }) outcome.failure = report.failure;
      return outcome;
    };
  });
  const Options options(subcommand);
  options.flag("--json", "Print JSON", invocation.json);
  options.flag("-v,--verbose", "Log to standard error", invocation.verbose);
  return options;
}

void add_model(const Options& options, Request& request) {
  options.path("MODEL", "An .onnx, .tflite, .inlay or .json model", request.model)->required();
}

void add_opencl(const Options& options, OpenClOptions& opencl) {
  options.count("--device", "An OpenCL device that `inlay devices` lists (default: 0)", 0,
                opencl.device);
  options.flag("--no-fallback", "Refuse an operator that has no OpenCL kernel",
               [&opencl] { opencl.allow_fallback = false; });
  options.flag("--portable", "Keep OpenCL kernels to standard OpenCL C", opencl.portable);
  options.flag("--separate-launches", "Launch each OpenCL step on its own",
               opencl.separate_launches);
  options.flag("--resident", "Keep inputs and outputs on the OpenCL device while running",
               [&opencl] { opencl.inputs_on_device = opencl.outputs_on_device = true; });
  options.value("--kernel-cache", "FOLDER",
                "For compiled kernels (default: ~/.cache/inlay/kernels)",
                [&opencl](const std::string& folder) { opencl.kernel_cache = folder; });
  options.value("--tuning", "FILE", "Measurements of the device (default: in the kernel cache)",
                [&opencl](const std::string& file) { opencl.tuning = file; });
}

void add_memory(const Options& options, PlanOptions& planning) {
  options.value("--max-memory", "SIZE", "The most that the plan may hold, as in 256MiB",
                [&planning](const std::string& text) {
                  planning.max_memory = parse_bytes("--max-memory", text);
                });
  options.choice(
      "--bands", "When layers run over bands of rows (default: auto)",
      {{"auto", Banding::automatic}, {"never", Banding::never}, {"always", Banding::always}},
      planning.bands.use);
  options.count("--band-rows", "The height of a band (default: the planner's choice)", 1,
                planning.bands.rows);
  options.count("--band-columns", "The width of a column strip (default: the planner's choice)", 1,
                planning.bands.columns);
}

void add_planning(const Options& options, PlanOptions& planning) {
  options.choice(
      "--backend", "What computes the steps (default: cpu)",
      {{"cpu", Backend::cpu}, {"opencl", Backend::opencl}, {"reference", Backend::reference}},
      planning.backend);
  options.choice("--precision", "The least accuracy of f32 layers (default: f32)",
                 {{"f32", Precision::f32},
                  {"tf32", Precision::tf32},
                  {"f16", Precision::f16},
                  {"bf16", Precision::bf16}},
                 planning.precision);
  options.count("--threads", "How many threads (default: one for each usable CPU)", 0,
                planning.threads);
  options
      .value("--method", "KEY=METHOD", "Force a node's or operator's method, as in deconv=direct",
             [&planning](const std::string& text) {
               const auto [key, method] = parse_method(text);
               planning.methods[key] = method;
             })
      ->take_all();
  options.value("--instruction-set", "NAME", "One that `inlay devices` lists (default: the first)",
                [&planning](const std::string& name) { planning.instruction_set = name; });
  add_memory(options, planning);
  add_opencl(options, planning.opencl);
}

void add_planned_model(const Options& options, Request& request) {
  add_model(options, request);
  options.list("--shape", "[NAME=]SHAPE", "An input's shape, as in 1x3x640x640", request.shapes);
  add_planning(options, request.planning);
}

void add_inputs(const Options& options, Request& request) {
  PixelFormat& format = request.reading.format;
  options.files("-i,--input", "Inputs: .npy, .npz, PNG or JPEG", request.inputs);
  options.flag("--quantize", "Quantise a .npy of floats for a quantised input",
               request.reading.quantize);
  options.flag("--resize", "Stretch a picture to the size that its input takes",
               request.reading.resize);
  options.choice(
      "--channel-order", "What a picture tensor's channels hold (default: rgb)",
      {{"rgb", ChannelOrder::rgb}, {"bgr", ChannelOrder::bgr}, {"ycbcr", ChannelOrder::ycbcr}},
      format.order);
  options.value("--scale", "NUMBER", "Multiplies a picture's levels, 0 to 255 (default: 1/255)",
                [&format](const std::string& text) { format.scale = parse_number(text); });
  options.value("--mean", "A[,B,C]", "Is then subtracted from an input picture (default: 0)",
                [&format](const std::string& text) { format.mean = parse_numbers(text); });
  options.value("--deviation", "A[,B,C]", "Then divides an input picture (default: 1)",
                [&format](const std::string& text) { format.deviation = parse_numbers(text); });
}

void add_outputs(const Options& options, Request& request) {
  options.files("-o,--output",
                "Outputs or inner tensors: .npy, .npz, .png or .jpg; {} is the input's name",
                request.outputs);
  options.count("--top", "Print the first output's highest scores (default with --labels: 5)", 1,
                request.top);
  options.path("--labels", "The names of those classes, one on each line", request.labels);
  options.flag("--dequantize", "Write a quantised output's .npy as f32", request.dequantize);
  options.value("--output-scale", "NUMBER", "The scale of output pictures (default: --scale)",
                [&request](const std::string& text) { request.output_scale = parse_number(text); });
  options.value("--output-mean", "A[,B,C]", "The mean of output pictures (default: 0)",
                [&request](const std::string& text) { request.output_mean = parse_numbers(text); });
  options.value(
      "--output-deviation", "A[,B,C]", "The deviation of output pictures (default: 1)",
      [&request](const std::string& text) { request.output_deviation = parse_numbers(text); });
}

void add_pictures(const Options& options, Request& request, const std::string& page_help) {
  options.path("--html", page_help, request.html);
  options.path("--svg", "Write a still picture of the memory", request.svg);
}

void add_commands(CLI::App& app, Invocation& invocation) {
  Request& request = invocation.request;

  Options options = add_command(app, invocation, "demo", demo,
                                "Double the size of a picture with the bundled network");
  options.path("IMAGE", "A PNG or JPEG (default: a bundled sample)", request.picture);
  options.path("-o,--output", "The result (default: inlay-demo.png)", request.upscaled);
  add_pictures(options, request, "The plan's page (default: inlay-demo.html, beside the result)");
  add_planning(options, request.planning);

  options =
      add_command(app, invocation, "run", run, "Run a model on each input, from files to files");
  add_planned_model(options, request);
  add_inputs(options, request);
  add_outputs(options, request);

  options = add_command(app, invocation, "convert", convert, "Save a model in Inlay's own format");
  add_model(options, request);
  options.path("-o,--output", "An .inlay or .json file", request.converted)->required();

  options = add_command(app, invocation, "inspect", inspect,
                        "Show a model's inputs, outputs, operators and weights");
  add_model(options, request);
  options.flag("--tensors", "List the inner tensors, which `run -o` can write",
               request.list_tensors);

  options = add_command(app, invocation, "plan", plan,
                        "Show each step's method with its reason, and the memory");
  add_planned_model(options, request);
  add_pictures(options, request, "Write a page to explore the plan in");

  options = add_command(app, invocation, "bench", bench, "Time loading, preparing and running");
  add_planned_model(options, request);
  options.count("--runs", "How many runs to time (default: 20)", 1, request.runs);
  options.count("--warmup", "Untimed runs after the first (default: 2)", 0, request.warmup_runs);
  options.flag("--profile", "Time each step", request.profile);
  options.path("--trace", "Write a trace that Perfetto opens", request.trace);
  add_pictures(options, request, "Write the plan's page, with each step's time");
  add_inputs(options, request);

  options = add_command(app, invocation, "verify", verify,
                        "Compare each layer with the reference back end");
  add_planned_model(options, request);
  options.value("--tolerance", "NUMBER", "As a share of a tensor's largest value (f32: 1e-4)",
                [&request](const std::string& text) {
                  if (parse_number(text) < 0) refuse("--tolerance cannot be {}", text);
                  request.tolerance = parse_number(text);
                });
  add_inputs(options, request);

  options = add_command(app, invocation, "pack", pack, "Place a table of buffers in one arena");
  options.path("BUFFERS", "A CSV file with the columns lower, upper and size", request.buffers)
      ->required();
  options.value(
      "--capacity", "SIZE", "What the arena must fit in (default: as little as it can)",
      [&request](const std::string& text) { request.capacity = parse_bytes("--capacity", text); });
  options.path("-o,--output", "The same table, with the column offset", request.packed)->required();

  options = add_command(app, invocation, "tune", tune,
                        "Find a model's fastest kernels on an OpenCL device");
  add_planned_model(options, request);
  options.count("--trials", "How many other plans to time (default: 12)", 1, request.trials);

  add_command(app, invocation, "devices", devices, "Show what this machine offers");
}

[[noreturn]] void refuse_usage(const CLI::App& app, const std::string& problem) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  refuse("{}; see `inlay {}--help`", problem,
         chosen.empty() ? "" : chosen.front()->get_name() + ' ');
}

}  // namespace

Invocation parse_command_line(int argc, const char* const* argv) {
  Invocation invocation;
  CLI::App app("Inlay runs trained neural networks, and plans every step and byte first.", "inlay");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(kHelpColumn);
  add_commands(app, invocation);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return {.perform = [help = app.help()](const Invocation&) { return Outcome{help}; }};
  } catch (const CLI::ExtrasError&) {
    refuse_usage(
        app, fmt::format("'{}' was not expected", fmt::join(app.remaining(/*recurse=*/true), " ")));
  } catch (const CLI::ParseError& error) {
    refuse_usage(app, error.what());
  }
  if (!invocation.perform) refuse_usage(app, "a command is needed, such as `inlay demo`");
  return invocation;
}

}  // namespace inlay::cli
