#include "profile/ascend/metric_table.h"

#include <array>

namespace opgauge::ascend {
namespace {

using enum MetricKind;

enum Cores : uint8_t { kCube = 1, kVector = 2, kBoth = 3 };

/// Chips 15 and 16 number the events anew. Null where a chip has no such column.
struct Row {
  std::string_view group;
  std::string_view name;
  MetricKind kind;
  Cores cores;
  const char* formula;
  const char* long_id_formula = nullptr;
};

constexpr std::string_view kPipes = "PipeUtilization";
constexpr std::string_view kCubePipes = "PipeUtilizationExct";
constexpr std::string_view kExecution = "PipelineExecuteUtilization";
constexpr std::string_view kArithmetic = "ArithmeticUtilization";
constexpr std::string_view kConflicts = "ResourceConflictRatio";

constexpr Row kRows[] = {
    {kPipes, "vec", kPipe, kVector, "8", "501"},
    {kPipes, "mac", kPipe, kCube, "a", "301"},
    {kPipes, "scalar", kPipe, kBoth, "9", "1"},
    {kPipes, "mte1", kPipe, kCube, "b", "701"},
    {kPipes, "mte2", kPipe, kBoth, "c", "202"},
    {kPipes, "mte3", kPipe, kBoth, "d", "203"},
    {kPipes, "fixpipe", kPipe, kCube, nullptr, "714"},
    {kPipes, "icache_miss_rate", kPlain, kBoth, "55/54", "35/34"},

    {kCubePipes, "mac", kPipe, kCube, "416+417"},
    {kCubePipes, "scalar", kPipe, kBoth, "9"},
    {kCubePipes, "mte1", kPipe, kCube, "302"},
    {kCubePipes, "mte2", kPipe, kBoth, "c"},
    {kCubePipes, "fixpipe", kPipe, kCube, "303"},
    {kCubePipes, "icache_miss_rate", kPlain, kBoth, "55/54"},

    {kExecution, "vec_exe", kPipe, kVector, "12c"},
    {kExecution, "mac_exe", kPipe, kCube, "49+4a"},
    {kExecution, "scalar_exe", kPipe, kBoth, "9"},
    {kExecution, "mte1_exe", kPipe, kCube, "302"},
    {kExecution, "mte2_exe", kPipe, kBoth, "c"},
    {kExecution, "mte3_exe", kPipe, kBoth, "d"},
    {kExecution, "fixpipe_exe", kPipe, kCube, "303"},

    {kArithmetic, "mac_fp16", kRatio, kCube, "49", "323"},
    {kArithmetic, "mac_int8", kRatio, kCube, "4a", "324"},
    {kArithmetic, "vec_fp32", kRatio, kVector, "4b"},
    {kArithmetic, "vec_fp16", kRatio, kVector, "4c+4d"},
    {kArithmetic, "vec_int32", kRatio, kVector, "4e"},
    {kArithmetic, "vec_misc", kRatio, kVector, "4f"},
    {kArithmetic, "cube_fops", kCount, kCube, "8192*49+16384*4a", "8192*323+16384*324"},
    {kArithmetic, "vector_fops", kCount, kVector, "64*4b+128*4c+64*4d+64*4e+32*4f"},

    {"Memory", "ub_read_bw", kBandwidth, kVector, "1024*15", "1024*56f"},
    {"Memory", "ub_write_bw", kBandwidth, kVector, "1024*16", "1024*570"},
    {"Memory", "l1_read_bw", kBandwidth, kCube, "4096*31", "4096*707"},
    {"Memory", "l1_write_bw", kBandwidth, kCube, "2048*32", "2048*709"},
    {"Memory", "main_mem_read_bw", kBandwidth, kBoth, "64*12", "64*400"},
    {"Memory", "main_mem_write_bw", kBandwidth, kBoth, "64*13", "64*401"},

    {"MemoryL0", "l0a_read_bw", kBandwidth, kCube, "4096*1b", "4096*304"},
    {"MemoryL0", "l0a_write_bw", kBandwidth, kCube, "4096*1c", "4096*703"},
    {"MemoryL0", "l0b_read_bw", kBandwidth, kCube, "2048*21", "2048*306"},
    {"MemoryL0", "l0b_write_bw", kBandwidth, kCube, "2048*22", "2048*705"},
    {"MemoryL0", "l0c_read_bw", kBandwidth, kVector, "2048*27", "2048*712"},
    {"MemoryL0", "l0c_write_bw", kBandwidth, kVector, "2048*29"},
    {"MemoryL0", "l0c_read_bw_cube", kBandwidth, kCube, "2048*28", "2048*30a"},
    {"MemoryL0", "l0c_write_bw_cube", kBandwidth, kCube, "2048*2a", "2048*308"},

    {"MemoryUB", "ub_read_bw_vector", kBandwidth, kVector, "256*43", "256*571"},
    {"MemoryUB", "ub_write_bw_vector", kBandwidth, kVector, "256*44", "256*572"},
    {"MemoryUB", "ub_read_bw_scalar", kBandwidth, kBoth, "128*37", "128*3"},
    {"MemoryUB", "ub_write_bw_scalar", kBandwidth, kBoth, "128*38", "128*5"},
    {"MemoryUB", "fixp2ub_write_bw", kBandwidth, kCube, nullptr, "2048*70c"},

    {kConflicts, "vec_bankgroup_cflt", kRatio, kVector, "64"},
    {kConflicts, "vec_bank_cflt", kRatio, kVector, "65", "540+556"},
    {kConflicts, "vec_resc_cflt", kRatio, kVector, "66"},
    {kConflicts, "vec_resc_cflt_ratio", kPlain, kVector, nullptr, "528/502"},

    {"L2Cache", "write_cache_hit", kCount, kBoth, "500"},
    {"L2Cache", "write_cache_miss_allocate", kCount, kBoth, "502"},
    {"L2Cache", "r0_read_cache_hit", kCount, kBoth, "504"},
    {"L2Cache", "r0_read_cache_miss_allocate", kCount, kBoth, "506"},
    {"L2Cache", "r1_read_cache_hit", kCount, kBoth, "508"},
    {"L2Cache", "r1_read_cache_miss_allocate", kCount, kBoth, "50a"},
    {"L2Cache", "read_local_l2_hit", kCount, kBoth, nullptr, "424"},
    {"L2Cache", "read_local_l2_miss", kCount, kBoth, nullptr, "425"},
    {"L2Cache", "read_local_l2_victim", kCount, kBoth, nullptr, "426"},
    {"L2Cache", "write_local_l2_hit", kCount, kBoth, nullptr, "42a"},
    {"L2Cache", "write_local_l2_miss", kCount, kBoth, nullptr, "42b"},
    {"L2Cache", "write_local_l2_victim", kCount, kBoth, nullptr, "42c"},

    {"MemoryAccess", "read_main_memory_datas(KB)", kPlain, kBoth, "0.125*50d+0.125*50e"},
    {"MemoryAccess", "write_main_memory_datas(KB)", kPlain, kBoth, "0.125*50c"},
    {"MemoryAccess", "gm_to_l1_datas(KB)", kPlain, kCube, "0.25*32-0.25*206"},
    {"MemoryAccess", "l0c_to_l1_datas(KB)", kPlain, kCube, "0.125*206"},
    {"MemoryAccess", "l0c_to_gm_datas(KB)", kPlain, kCube, "0.125*20c-0.125*206"},
    {"MemoryAccess", "gm_to_ub_datas(KB)", kPlain, kVector, "0.125*3e"},
    {"MemoryAccess", "ub_to_gm_datas(KB)", kPlain, kVector, "0.125*3d"},
};

struct Exception {
  Chips chips;
  std::string_view name;
  const char* formula;
};

constexpr Chips kSmall{7, 8, 11};

constexpr Exception kExceptions[] = {
    {{0}, "vector_fops", "32*4b+128*4c+64*4d+64*4e+32*4f"},
    {{2, 3, 4}, "vector_fops", "64*4b+128*4c+64*4d+16*4e+16*4f"},
    {kSmall, "ub_read_bw_vector", "256*17f+256*180"},
    {kSmall, "ub_write_bw_vector", "256*191"},
};

/// Chips 7, 8 and 11 write numbers for these that mean nothing.
bool is_unmeasured(std::string_view name) {
  return (name.starts_with("vec") && name != "vec_exe" && name != "vector_fops") ||
         name == "ub_read_bw" || name == "ub_write_bw" || name == "l0c_write_bw";
}

}  // namespace

std::vector<MetricDefinition> metrics_of(std::string_view group, int chip) {
  std::vector<MetricDefinition> metrics;
  for (const Row& row : kRows) {
    const char* formula = kLongIdChips.has(chip) ? row.long_id_formula : row.formula;
    if (row.group != group || formula == nullptr) continue;
    for (const Exception& exception : kExceptions) {
      if (exception.name == row.name && exception.chips.has(chip)) formula = exception.formula;
    }
    metrics.push_back({std::string(row.name), row.kind, formula, (row.cores & kCube) != 0,
                       (row.cores & kVector) != 0, kSmall.has(chip) && is_unmeasured(row.name)});
  }
  return metrics;
}

}  // namespace opgauge::ascend
