#include "tensile/logic_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/document.h"
#include "base/error.h"
#include "base/text.h"
#include "tensile/file_kind.h"
#include "tensile/nodes.h"

namespace opgauge::tensile {
namespace {

using Node = const YamlNode&;
using Winner = TuningResults::Winner;

/// Whether the line is a whole member of a nested map, and one that nothing here reads.
bool is_unread_member(std::string_view line, std::string_view next) {
  static const std::set<std::string_view> read{
      "ActivationType", "Architecture",      "BiasDataTypeList",  "BiasSrc",
      "CUCount",        "ComplexConjugateA", "ComplexConjugateB", "ComputeDataType",
      "DataType",       "DataTypeA",         "DataTypeB",         "DepthU",
      "DestDataType",   "F32XdlMathOp",      "GlobalSplitU",      "Gradient",
      "LocalSplitU",    "MIWaveGroup",       "MIWaveTile",        "MacroTile0",
      "MacroTile1",     "MatrixInstBM",      "MatrixInstruction", "StreamK",
      "TransposeA",     "TransposeB",        "UseBias",           "UseE",
      "UseScaleAB",     "UseScaleAlphaVec",  "UseScaleCD",        "WorkGroup"};
  const size_t column = line.find_first_not_of(' ');
  const size_t colon = line.find(": ");
  if (column == 0 || colon == std::string_view::npos || line[column] == '-') return false;
  const std::string_view value = trim(line.substr(colon + 2));
  return !value.empty() && !value.ends_with(',') &&
         value.starts_with('[') == value.ends_with(']') &&
         value.find_first_of("{}:&") == std::string_view::npos &&
         next.find_first_not_of(' ') <= column && line.find('{') == std::string_view::npos &&
         !read.contains(line.substr(column, colon - column));
}

/// Nine tenths of a file are parameters that would only slow the parser. Lines keep their numbers.
std::string without_unread_members(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (!is_unread_member(line, text)) kept += line;
    kept += '\n';
  }
  return kept;
}

Type numbered_type(Node node) {
  using enum Type;
  // By TensileLite's numbers, which list the 8-bit floats once for each format.
  constexpr std::array kNumbered{kS, kD,  kC,  kZ,    kH,    kI8, kI,  kB,    kI8,  kI,
                                 kX, kF8, kB8, kF8B8, kB8F8, kF8, kB8, kF8B8, kB8F8};
  if (const auto named = find_type(text_of(node))) return *named;
  return kNumbered[integer_of(node, 0, kNumbered.size() - 1)];
}

bool is_on(Node map, std::string_view key) {
  const YamlNode* member = find_member(map, key);
  if (member == nullptr) return false;
  const std::string word = lowercase(text_of(*member));
  return !word.empty() && word != "0" && word != "false" && word != "none";
}

Epilogue epilogue_of(Node map, Type compute) {
  Epilogue epilogue{.activation = is_on(map, "ActivationType") ? "activation" : "",
                    .scales_cd = is_on(map, "UseScaleCD"),
                    .scales_alpha = is_on(map, "UseScaleAlphaVec"),
                    .keeps_e = is_on(map, "UseE"),
                    .is_gradient = is_on(map, "Gradient")};
  if (is_on(map, "UseScaleAB")) {
    const bool is_vector = member_of(map, "UseScaleAB").text == "Vector";
    epilogue.scale_ab = is_vector ? Epilogue::Scale::kVector : Epilogue::Scale::kScalar;
  }
  if (!is_on(map, "UseBias")) return epilogue;
  const YamlNode* types = find_member(map, "BiasDataTypeList");
  epilogue.bias =
      types == nullptr || types->children.empty() ? compute : numbered_type(types->children.back());
  if (is_on(map, "BiasSrc")) epilogue.bias_source = member_of(map, "BiasSrc").text[0];
  return epilogue;
}

ProblemType problem_type_in(Node map) {
  const auto given = [&](std::string_view key) {
    const YamlNode* member = find_member(map, key);
    return member != nullptr ? std::optional(numbered_type(*member)) : std::nullopt;
  };
  const Type named = numbered_type(member_of(map, "DataType"));
  ProblemType type = problem_type_of(given("F32XdlMathOp") == Type::kX ? Type::kX : named,
                                     given("DestDataType"), given("ComputeDataType"));
  for (const int side : {0, 1}) {
    const auto key = [&](std::string_view stem) { return fmt::format("{}{}", stem, "AB"[side]); };
    type.stored[side] = stored_as(given(key("DataType")).value_or(named), side);
    if (flag_of(member_of(map, key("Transpose")))) {
      type.transposes[side] = is_on(map, key("ComplexConjugate")) ? 'C' : 'T';
    }
  }
  type.epilogue = epilogue_of(map, type.compute);
  return type;
}

/// Where the two forms of the file keep each part.
struct Parts {
  const YamlNode* architecture;
  const YamlNode* compute_units = nullptr;
  const YamlNode* problem_type;
  const YamlNode* solutions;
  const YamlNode* defaults = nullptr;
  const YamlNode* table = nullptr;
  const YamlNode* library_type = nullptr;
};

Parts parts_of(Node root) {
  if (find_member(root, "Solutions") != nullptr) {
    return {&member_of(root, "ArchitectureName"), find_member(root, "CUCount"),
            &member_of(root, "ProblemType"),      &member_of(root, "Solutions"),
            find_member(root, "DefaultSolution"), find_member(root, "ExactLogic"),
            find_member(root, "LibraryType")};
  }
  const std::vector<YamlNode>& items = root.children;
  if (root.kind != YamlNode::Kind::kList || items.size() < 9) {
    throw InputError(
        "this is not a whole library logic file, which lists solutions and then sizes");
  }
  return {.architecture = &items[2],
          .problem_type = &items[4],
          .solutions = &items[5],
          .table = &items[7],
          .library_type = items.size() > 11 ? &items[11] : nullptr};
}

void read_gpu(const Parts& parts, Logic& logic) {
  // Some shipped files quote the map of the architecture.
  Node written = *parts.architecture;
  const bool is_quoted = written.text.starts_with('{');
  const YamlNode unquoted =
      parse_yaml(is_quoted ? std::string(written.line - 1, '\n') + written.text : "");
  Node architecture = is_quoted ? unquoted : written;
  const YamlNode* name = find_member(architecture, "Architecture");
  const YamlNode* count =
      name != nullptr ? find_member(architecture, "CUCount") : parts.compute_units;
  logic.library.architecture = text_of(name != nullptr ? *name : architecture);
  logic.gpu = find_gpu(logic.library.architecture);
  logic.names_compute_units = count != nullptr;
  if (count != nullptr) {
    logic.library.compute_units = static_cast<int>(integer_of(*count, 1, 4096));
    if (logic.gpu) logic.gpu = logic.gpu->with_compute_units(logic.library.compute_units);
  }
}

Winner winner_of(Node solution, const YamlNode* defaults) {
  const auto find = [&](std::string_view key) {
    const YamlNode* own = find_member(solution, key);
    return own == nullptr && defaults != nullptr ? find_member(*defaults, key) : own;
  };
  const auto get = [&](std::string_view key) -> Node {
    const YamlNode* found = find(key);
    return found != nullptr ? *found : member_of(solution, key);
  };
  const auto number = [&](std::string_view key, int least) {
    return static_cast<int>(integer_of(get(key), least, 1 << 16));
  };
  Winner winner{.tile = {number("MacroTile0", 1), number("MacroTile1", 1)}};
  const YamlNode* written = find("MatrixInstruction");
  if (written == nullptr || written->children.size() < 4) return winner;
  const auto mi =
      integers_of(*written, written->children.size() == 9 ? 9 : 4, 1024, "[m, n, k, b]");
  const auto wave_tile = integers_of(get("MIWaveTile"), 2, 1024, "[along M, along N]");
  const auto waves = integers_of(get("MIWaveGroup"), 2, 64, "[along M, along N]");
  winner.kernel = {.mi = {{mi[0], mi[1], mi[2], mi[3]},
                          find("MatrixInstBM") != nullptr ? number("MatrixInstBM", 1) : 1,
                          {wave_tile[0], wave_tile[1]},
                          {waves[0], waves[1]}},
                   .depth_u = number("DepthU", 1),
                   .gsu = find("GlobalSplitU") != nullptr ? number("GlobalSplitU", -1) : 1,
                   .lsu = find("LocalSplitU") != nullptr ? number("LocalSplitU", 1) : 1,
                   .stream_k = find("StreamK") != nullptr ? number("StreamK", 0) : 0};
  return winner;
}

Winner winner_in_row(Node row, const Parts& parts) {
  if (row.children.size() != 2 || row.children[1].children.size() != 2) {
    refuse_node(row, "expected [[M, N, batch, K], [solution, gflops]]");
  }
  const std::vector<YamlNode>& solutions = items_of(*parts.solutions);
  const std::vector<YamlNode>& choice = row.children[1].children;
  // It is a position: SolutionIndex repeats in some shipped files.
  const int64_t position = integer_of(choice[0], 0, INT32_MAX);
  if (position >= std::ssize(solutions)) {
    refuse_node(choice[0], fmt::format("there is no solution {}; the file has {}", position,
                                       solutions.size()));
  }
  Winner winner = winner_of(solutions[position], parts.defaults);
  winner.size = size_of(row.children[0]);
  winner.solution = position;
  if (const double gflops = number_of(choice[1], -1e12, 1e12); gflops > 0) winner.gflops = gflops;
  return winner;
}

}  // namespace

Logic read_logic(const std::string& path) {
  const std::string text = read_document(path, 256 << 20);
  try {
    require_kind(FileKind::kLogic, text);
    const YamlNode root = parse_yaml(without_unread_members(text));
    const Parts parts = parts_of(root);
    // Member by member: GCC 12 frees a nested aggregate twice if a later initialiser throws.
    Logic logic;
    logic.type = problem_type_in(*parts.problem_type);
    logic.library.path = path;
    logic.library.solutions = std::ssize(items_of(*parts.solutions));
    read_gpu(parts, logic);
    logic.library.problem_type = logic.type.name();
    if (parts.library_type != nullptr) logic.library.library_type = parts.library_type->text;
    if (parts.table == nullptr) return logic;
    for (Node row : items_of(*parts.table))
      logic.library.winners.push_back(winner_in_row(row, parts));
    return logic;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace opgauge::tensile
