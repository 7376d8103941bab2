#include "tensile/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/document.h"
#include "base/error.h"
#include "base/text.h"
#include "tensile/file_kind.h"
#include "tensile/nodes.h"
#include "tensile/settings_text.h"

namespace opgauge::tensile {
namespace {

using Node = const YamlNode&;

constexpr int kLongestSide = 4096;
constexpr int kDeepest = 1024;

int small_integer(Node node, int least, int most) {
  return static_cast<int>(integer_of(node, least, most));
}

int64_t count_of(Node node) { return integer_of(node, 1, INT64_MAX); }
int64_t dimension_of(Node node) { return integer_of(node, 1, kLargestDimension); }
int side_of(Node node) { return small_integer(node, 1, kLongestSide); }
double share_of(Node node) { return number_of(node, 0, 1); }

/// Looks a name up, and puts the line before any complaint.
template <typename LookUp>
decltype(auto) look_up(Node node, const std::string& name, const LookUp& find) {
  try {
    return find(name);
  } catch (const InputError& error) {
    refuse_node(node, error.what());
  }
}

Type type_of(Node node) { return look_up(node, text_of(node), type_named); }

char transpose_of(Node node) {
  return look_up(node, text_of(node),
                 [](const std::string& text) { return read_transpose(text, Type::kC); });
}

void read_sizes(Settings& settings, Node node) {
  const auto add = [&, seen = std::set<GemmSize>()](Node size) mutable {
    if (size.children.size() > 4) refuse_node(size, "expected only 4 numbers, [M, N, batch, K]");
    if (seen.insert(size_of(size)).second) settings.sizes.push_back(size_of(size));
  };
  const std::vector<YamlNode>& items = items_of(node);
  const bool is_one_size = !items.empty() && items[0].kind == YamlNode::Kind::kText;
  std::ranges::for_each(is_one_size ? std::span(&node, 1) : std::span(items), add);
}

void read_grid_tile(Settings& settings, Node node) {
  const std::vector<int> sides = integers_of(node, 2, kLongestSide, "[MT0, MT1]");
  settings.grid_tile = {sides[0], sides[1]};
}

void read_grid_depths(Settings& settings, Node node) {
  settings.grid_depths.clear();
  for (Node item : items_of(node)) {
    const int64_t k = dimension_of(item);
    if (std::ranges::count(settings.grid_depths, k) == 0) settings.grid_depths.push_back(k);
    if (settings.grid_depths.size() > 64) refuse_node(node, "more than 64 levels");
  }
}

void read_waves(Settings& settings, Node node) {
  if (items_of(node).empty()) return;
  settings.waves.clear();
  for (Node item : node.children) {
    const std::vector<int> read = integers_of(item, 2, 4, "[waves along M, waves along N]");
    const std::array waves{read[0], read[1]};
    if (waves[0] == 3 || waves[1] == 3) refuse_node(item, "a count of waves is 1, 2 or 4");
    if (std::ranges::count(settings.waves, waves) == 0) settings.waves.push_back(waves);
  }
}

void read_areas(Settings& settings, Node node) {
  for (Node member : members_of(node)) {
    const Type type = look_up(member, member.key, type_named);
    if (member.kind != YamlNode::Kind::kNull) settings.largest_areas[type] = count_of(member);
  }
}

void read_instructions(Settings& settings, Node node) {
  for (Node member : members_of(node)) {
    const Type type = look_up(member, member.key, type_named);
    for (Node item : items_of(member)) {
      const std::vector<int> numbers = integers_of(item, 4, 1024, "[m, n, k, blocks]");
      const Instruction instruction{numbers[0], numbers[1], numbers[2], numbers[3]};
      std::vector<Instruction>& list = settings.instructions[type];
      if (std::ranges::count(list, instruction) == 0) list.push_back(instruction);
      if (list.size() > 64) refuse_node(member, "more than 64 instructions");
    }
  }
}

void read_tile_and_depth(Settings& settings, Node node) {
  const std::vector<int> numbers = integers_of(node, 3, kLongestSide, "[MT0, MT1, DepthU]");
  if (numbers[2] > kDeepest || !std::has_single_bit(static_cast<unsigned>(numbers[2]))) {
    refuse_node(node, fmt::format("DepthU is a power of two up to {}", kDeepest));
  }
  settings.only_tile = {numbers[0], numbers[1]};
  settings.only_depth_u = numbers[2];
}

void read_clustering(Settings& settings, Node node) {
  settings.clustering = look_up(node, text_of(node), [](const std::string& name) {
    return enum_named<Settings::Clustering>("choice", name, std::array{"tile", "size", "all"});
  });
}

struct Key {
  std::string_view name;
  void (*read)(Settings&, Node);
};

using S = Settings&;

constexpr auto kKeys = std::to_array<Key>({
    {"ROCBLAS", [](S s, Node n) { s.is_for_rocblas = flag_of(n); }},
    {"GRID", [](S s, Node n) { s.uses_grid = flag_of(n); }},
    {"GRID_DENSITY", [](S s, Node n) { s.grid_density = small_integer(n, 1, 5); }},
    {"StreamK", [](S s, Node n) { s.stream_k = flag_of(n); }},
    {"GA", [](S s, Node n) { s.is_genetic = flag_of(n); }},
    {"MACROTILE_OPT", [](S s, Node n) { s.seeks_one_kernel = flag_of(n); }},
    {"USE_HEURISTICS", [](S s, Node n) { s.uses_heuristics = flag_of(n); }},
    {"BUILD_DIR", [](S s, Node n) { s.build_directory = text_of(n); }},
    {"CUs", [](S s, Node n) { s.compute_units = small_integer(n, 1, 4096); }},
    {"XCC", [](S s, Node n) { s.chiplets = small_integer(n, 1, 32); }},
    {"TRANSA", [](S s, Node n) { s.transposes[0] = transpose_of(n); }},
    {"TRANSB", [](S s, Node n) { s.transposes[1] = transpose_of(n); }},
    {"TILETHRESHOLD", [](S s, Node n) { s.least_tiles_per_cu = share_of(n); }},
    {"TILETHRESHOLDSMALL", [](S s, Node n) { s.least_share_of_small_tiles = share_of(n); }},
    {"MAX_NUM_MI_PER_SIZE",
     [](S s, Node n) { s.candidates_per_size = small_integer(n, 1, INT32_MAX); }},
    {"MAX_NUM_KERNELS_PER_CONFIG", [](S s, Node n) { s.most_kernels = count_of(n); }},
    {"MaxArrayWidthByte", [](S s, Node n) { s.widest_array_bytes = count_of(n); }},
    {"K_dim_large_threshold", [](S s, Node n) { s.deepest_grid_k = count_of(n); }},
    {"DataType", [](S s, Node n) { s.input = type_of(n); }},
    {"DestDataType", [](S s, Node n) { s.dest = type_of(n); }},
    {"ComputeDataType", [](S s, Node n) { s.compute = type_of(n); }},
    {"m_dim", [](S s, Node n) { s.single_size.m = dimension_of(n); }},
    {"n_dim", [](S s, Node n) { s.single_size.n = dimension_of(n); }},
    {"k_dim", [](S s, Node n) { s.single_size.k = dimension_of(n); }},
    {"b_dim", [](S s, Node n) { s.single_size.batch = dimension_of(n); }},
    {"MaxGSU", [](S s, Node n) { s.most_gsu = small_integer(n, 1, 1024); }},
    {"Sizes", read_sizes},
    {"GRID_BOUNDARY_MT", read_grid_tile},
    {"GRID_BOUNDARY_K_LEVELS", read_grid_depths},
    {"GRANTHRESHOLD", [](S s, Node n) { s.least_share_of_granularity = share_of(n); }},
    {"MinKGSU", [](S s, Node n) { s.least_k_per_split = count_of(n); }},
    {"LSUTHRESHOLD", [](S s, Node n) { s.most_lsu_bytes = integer_of(n, 0, INT64_MAX); }},
    {"MIN_MT0", [](S s, Node n) { s.least_tile.m = side_of(n); }},
    {"MAX_MT0", [](S s, Node n) { s.largest_tile.m = side_of(n); }},
    {"MIN_MT1", [](S s, Node n) { s.least_tile.n = side_of(n); }},
    {"MAX_MT1", [](S s, Node n) { s.largest_tile.n = side_of(n); }},
    {"LIST_OF_WAVEs_TO_INCLUDE", read_waves},
    {"LIST_OF_MT_MAX_SIZE", read_areas},
    {"ONLY_INCLUDE_MIs", read_instructions},
    // The rest are not in AMD's file.
    {"ARCH", [](S s, Node n) { s.gpu = look_up(n, text_of(n), gpu_named); }},
    {"TARGET", [](S s, Node n) { s.target = &look_up(n, text_of(n), target_named); }},
    {"DataTypeA", [](S s, Node n) { s.stored[0] = type_of(n); }},
    {"DataTypeB", [](S s, Node n) { s.stored[1] = type_of(n); }},
    {"EPILOGUES", [](S s, Node n) { s.has_epilogues = flag_of(n); }},
    {"MT_DU", read_tile_and_depth},
    {"CLUSTER", read_clustering},
    {"DEVICE_MEMORY_GIB", [](S s, Node n) { s.memory_gib = number_of(n, 0.001, 1e6); }},
    {"NumElementsToValidate",
     [](S s, Node n) { s.elements_to_validate = integer_of(n, -1, INT32_MAX); }},
});

/// Other generators have keys of their own, but a near miss would silently lose a setting.
std::string unknown_key_warning(Node node) {
  const auto nearest = nearest_name(node.key, names_of(kKeys));
  const bool is_near =
      nearest && std::abs(std::ssize(*nearest) - std::ssize(node.key)) <= std::ssize(node.key) / 4;
  if (is_near) refuse_node(node, fmt::format("unknown key; did you mean '{}'?", *nearest));
  return fmt::format("line {}: the unknown key '{}' has no effect", node.line, node.key);
}

void check_together(const Settings& settings) {
  if (settings.seeks_one_kernel && !settings.is_genetic) {
    throw InputError("MACROTILE_OPT needs 'GA: True'");
  }
  if (settings.seeks_one_kernel && settings.uses_grid) {
    throw InputError("MACROTILE_OPT needs a list of sizes, not GRID");
  }
  if (settings.least_tile.m > settings.largest_tile.m) throw InputError("MIN_MT0 is over MAX_MT0");
  if (settings.least_tile.n > settings.largest_tile.n) throw InputError("MIN_MT1 is over MAX_MT1");
}

Settings settings_of(const std::string& text, Warnings& warnings) {
  Settings settings;
  bool has_known_key = false;
  for (Node member : settings_members(text)) {
    const std::string name = lowercase(member.key);
    const auto* key =
        std::ranges::find_if(kKeys, [&](const Key& one) { return lowercase(one.name) == name; });
    has_known_key = has_known_key || key != kKeys.end();
    if (key == kKeys.end()) {
      warnings.push_back(unknown_key_warning(member));
    } else if (member.kind != YamlNode::Kind::kNull) {
      key->read(settings, member);
    }
  }
  if (!has_known_key) throw InputError("it has no settings, such as DataType or Sizes");
  check_together(settings);
  if (!settings.is_genetic && !settings.uses_heuristics.value_or(true)) {
    warnings.emplace_back("'USE_HEURISTICS: False' needs 'GA: True'; the short lists are used");
  }
  return settings;
}

/// All that hipBLASLt's general kernels fuse.
Epilogue full_epilogue(const ProblemType& type) {
  if (type.compute != Type::kS) return {};
  Type bias = stored_as(type.input, 0);
  if (bytes_of(bias) == 1) bias = bytes_of(type.dest) == 2 ? type.dest : type.compute;
  return {.bias = bias,
          .activation = "none",
          .scale_ab = is_float8(type.input) ? Epilogue::Scale::kScalar : Epilogue::Scale::kNone,
          .scales_alpha = true};
}

}  // namespace

ProblemType Settings::problem_type() const {
  ProblemType type = problem_type_of(input, dest, compute);
  for (const int side : {0, 1}) {
    if (stored[side] != type.input) type.stored[side] = stored[side].value_or(type.stored[side]);
    type.transposes[side] = read_transpose({&transposes[side], 1}, type.input);
  }
  if (has_epilogues) type.epilogue = full_epilogue(type);
  return type;
}

Settings read_settings(const std::string& path, Warnings& warnings) {
  const std::string text = read_document(path, 64 << 20);
  try {
    require_kind(FileKind::kSettings, text);
    Warnings found;
    Settings settings = settings_of(text, found);
    for (const std::string& warning : found)
      warnings.push_back(fmt::format("{}: {}", path, warning));
    return settings;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace opgauge::tensile
