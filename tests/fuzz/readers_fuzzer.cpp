// Gives any bytes to one of the readers of text and tables, which its first byte chooses, and then
// uses what was read. Only an InputError may come of it. It runs in the source tree's root.

#include <array>

#include "advise/advise.h"
#include "advise/work/profile_work.h"
#include "app/inputs.h"
#include "app/suite_file.h"
#include "app/sweep.h"
#include "base/error.h"
#include "base/text.h"
#include "cluster/merge.h"
#include "config/config.h"
#include "report/any_result.h"
#include "scratch.h"
#include "tensile/call_log.h"
#include "tensile/kernel_table.h"
#include "tensile/logic_file.h"
#include "tensile/platform.h"
#include "tensile/prior.h"
#include "tune/printed_time.h"
#include "tune/recording.h"
#include "tune/space_file.h"
#include "tune/value_list.h"

namespace opgauge {
namespace {

using Text = const std::string&;

std::vector<std::string> rule_files(const std::vector<std::string>& more = {}) {
  std::vector<std::string> files;
  for (const char* name : {"fields", "conditions", "timeline", "kernels", "ascend"})
    files.push_back(std::string("rules/") + name + ".yaml");
  files.insert(files.end(), more.begin(), more.end());
  return files;
}

void render_all(const SavedResult& saved) {
  std::visit(
      [](const auto& result) {
        for (const auto& format : formats_for(result)) format.render(result, false);
      },
      saved);
}

void read_profile(Text path, Text /*text*/) {
  static const Rulebook kRules(rule_files());
  const Capture capture = load_capture(path, {});
  Analysis analysis = advise(capture, kRules, std::nullopt);
  if (analysis.breakdown) analysis.tracks = tracks_of(capture);
  render_all(analysis);
  work_of(capture);
}

void read_saved(Text /*path*/, Text text) {
  const SavedResult saved = result_from_json(text);
  render_all(saved);
  render_all(merge_shards({{"shard", saved}}, true));
}

/// The first line is the shape, and the others are inputs.
void read_shapes(Text /*path*/, Text text) {
  std::vector<std::string> lines = split(text, '\n');
  std::string shape = expand_sweeps(lines.front()).back();
  lines.erase(lines.begin());
  parse_inputs(lines, shape);
  make_signature(all_operators()[text.size() % all_operators().size()], shape, DType::kFloat32);
}

void read_expression(Text /*path*/, Text text) {
  const Expression expression(text);
  expression.check_types([](Text) { return false; });
  const Column three{.uniform = 3};
  expression.evaluate(2, [&](Text) -> const Column& { return three; });
}

void read_kernel_table(Text path, Text /*text*/) {
  tensile::Settings settings;
  tensile::Warnings warnings;
  tensile::check_kernel_table(
      path, tensile::platform_for(tensile::gpu_named("gfx942"), {}, settings, warnings));
}

// tests/fuzz/reader_seeds.py follows this order.
constexpr auto kReaders = std::to_array<void (*)(Text, Text)>({
    read_profile,
    read_saved,
    read_shapes,
    read_expression,
    read_kernel_table,
    [](Text path, Text) { load_config(path); },
    [](Text path, Text) { read_suite_file(path); },
    [](Text path, Text) { const Rulebook rules(rule_files({path})); },
    [](Text path, Text) { tune::read_space_file(path); },
    [](Text path, Text) { tune::read_recordings(path); },
    [](Text, Text text) { tune::read_value_list(text); },
    [](Text, Text text) { tune::TimeFinder("").find(text); },
    [](Text path, Text) {
      tensile::Warnings warnings;
      tensile::read_settings(path, warnings);
    },
    [](Text path, Text) {
      tensile::Warnings warnings;
      tensile::read_call_logs({path}, warnings);
    },
    [](Text path, Text) { tensile::read_logic(path); },
    [](Text path, Text) { tensile::read_prior(path); },
});

}  // namespace
}  // namespace opgauge

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace opgauge;
  constexpr std::array kNames{"input.csv", "input.yaml", "input.json", "input"};
  if (size < 1) return 0;
  const std::string text(reinterpret_cast<const char*>(data) + 1, size - 1);
  const char* name = kNames[data[0] / kReaders.size() % kNames.size()];
  const Scratch scratch;
  scratch.write(name, text);
  try {
    kReaders[data[0] % kReaders.size()](scratch.path / name, text);
  } catch (const InputError&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
