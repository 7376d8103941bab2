#include "profile/ascend/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "profile/ascend/calculators/calculators.h"

namespace opgauge::ascend {
namespace {

std::string unless(bool is_met, std::string_view reason) {
  return std::string(is_met ? "" : reason);
}

std::string needs(const Device& device, std::string_view file) {
  return unless(device.folder.data.has(file), fmt::format("no {}", file));
}

std::string needs_counters(const Device& device, std::string_view file, const char* mode) {
  return device.folder.setting({mode}) == "sample-based"
             ? "the counters were sampled, not taken by task"
             : needs(device, file);
}

std::string stars_log(const Device& device) { return needs(device, "stars_soc.data"); }
std::string stars_counters(const Device& device) {
  return needs_counters(device, "ffts_profile.data", "ai_core_profiling_mode");
}
std::string cube_counters(const Device& device) {
  return needs_counters(device, "aicore.data", "ai_core_profiling_mode");
}
std::string vector_counters(const Device& device) {
  return needs_counters(device, "aiVectorCore.data", "aiv_profiling_mode");
}
std::string hwts_log(const Device& device) { return needs(device, "hwts.data"); }
std::string vector_log(const Device& device) { return needs(device, "hwts.aiv_data"); }
std::string soc_counters(const Device& device) { return needs(device, "socpmu.data"); }

std::string l2_counters(const Device& device) {
  return device.folder.data.has("socpmu.data") ? "" : needs(device, "l2_cache.data");
}

std::string biu_samples(const Device& device) {
  const auto is_biu = [](const std::string& name) { return name.starts_with("instr.group_"); };
  if (std::ranges::none_of(device.folder.data.names(), is_biu)) return "no instr.group files";
  return unless(biu_period(device.folder) >= 1, "sample.json gives no instr_profiling_freq");
}

std::string block_counts(const Device& device) {
  return unless(!device.track.block_counts.empty(), "no block counts in ts_track.data");
}
std::string copy_states(const Device& device) {
  return unless(!device.track.copy_states.empty(), "no copies in ts_track.data");
}
std::string task_states(const Device& device) {
  return unless(!device.track.task_states.empty(), "no task states in ts_track.data");
}
std::string one_iteration(const Device& device) {
  return unless(device.iteration.has_value(), "only with --iteration-id");
}

std::string marked_schedule(const Device& device) {
  return device.track.iterations.empty() ? "no step marks" : needs(device, "ts_track.data");
}
std::string plain_schedule(const Device& device) {
  return device.track.iterations.empty() ? needs(device, "ts_track.data") : "there are step marks";
}

std::string any_log(const Device& device) {
  return unless(has_task_log(device.folder), "no task log");
}
std::string graph_mode(const Device& device) {
  return device.is_graph_mode() ? any_log(device) : "only with --model-id";
}
std::string operator_mode(const Device& device) {
  return device.is_graph_mode() ? "not with --model-id" : any_log(device);
}

std::string host_collectives(const Device& device) {
  const auto communicates = [](const HostTask& task) { return task.communication != kNone; };
  return std::ranges::any_of(device.host_tasks, communicates) ? any_log(device)
                                                              : "no communication calls";
}
std::string cpu_collectives(const Device& device) {
  return device.host.kfc_groups.empty() ? "no mc2_comm_info" : any_log(device);
}

std::string memory_events(const Host& host) {
  return unless(host.folder.data.has("additional.task_memory_info"), "no task_memory_info");
}

constexpr std::array<Calculator, 26> kCalculators{{
    {"BlockDimCalculator",
     {1, 2, 3, 4, 5, 7},
     1,
     "block counts set on the device",
     block_counts,
     read_block_counts},
    {"L2CacheCalculator", {1, 2, 3, 4, 5, 7, 8, 11, 15, 16}, 1, "l2_cache", l2_counters, rate_l2},
    {"MiniAicCalculator", {0}, 1, "counters", cube_counters, read_tagged_counters},
    {"MemcpyCalculator", {0, 1, 2, 3, 4, 5}, 1, "copies", copy_states, follow_copies},
    {"BiuPerfCalculator", {5, 7, 8, 11}, 1, "biu_cycles and biu_flow", biu_samples, read_biu},
    {"AICpuFromTsCalculator", {1}, 1, "AI CPU tasks", task_states, pair_cpu_tasks},
    {"NpuOpMemCalculator", kAllChips, 1, "memory_record and operator_memory", nullptr, nullptr,
     memory_events, follow_memory},
    {"StarsIterRecCalculator",
     {5, 7, 8, 11},
     1,
     "the iteration's records",
     one_iteration,
     narrow_to_iteration},
    {"SocPmuCalculator", {5, 15, 16}, 1, "soc_pmu", soc_counters, rate_tlb},
    {"HwtsCalculator", {1, 2, 3, 4}, 3, "task times", hwts_log, pair_hwts_log},
    {"HwtsAivCalculator",
     {2, 3, 4},
     3,
     "the vector core's task times",
     vector_log,
     pair_hwts_vector_log},
    {"AicCalculator", {1, 2, 3, 4}, 3, "counters", cube_counters, read_cube_counters},
    {"AivCalculator",
     {2, 3, 4},
     3,
     "the vector core's counters",
     vector_counters,
     read_vector_counters},
    {"StarsLogCalCulator", kStarsChips, 3, "task times", stars_log, pair_stars_log},
    {"FftsPmuCalculator", {5, 7, 8, 11}, 3, "counters", stars_counters, read_stars_counters},
    {"Chip6PmuCalculator", {15, 16}, 3, "counters", stars_counters, read_stars_counters},
    {"SubTaskCalculator", {5, 15, 16}, 5, "sub-task times", stars_log, pair_subtasks},
    {"TaskSchedulerCalculator", {0}, 5, "task times", marked_schedule, follow_schedule},
    {"OpTaskSchedulerCalculator", {0}, 5, "task times", plain_schedule, follow_schedule},
    {"AscendTaskCalculator", kAllChips, 6, "task_time", any_log, join_tasks},
    {"HcclCalculator", kAllChips, 7, "communication_statistic", host_collectives,
     gather_collectives},
    {"KfcCalculator", {4, 5, 15, 16}, 7, "kfc_op", cpu_collectives, gather_kfc},
    {"ParseAiCoreOpSummaryCalculator", kAllChips, 14, "op_summary", graph_mode, list_operators},
    {"OpSummaryOpSceneCalculator", kAllChips, 14, "op_summary", operator_mode, list_operators},
    {"MergeOpCounterCalculator", kAllChips, 14, "op_statistic", graph_mode, count_operators},
    {"OpCounterOpSceneCalculator", kAllChips, 14, "op_statistic", operator_mode, count_operators},
}};
static_assert(std::ranges::is_sorted(kCalculators, {}, &Calculator::level));

}  // namespace

std::string Calculator::reason_to_skip(const Device& device) const {
  return chips.has(device.folder.chip) ? device_obstacle(device)
                                       : "for other chips: " + chips.text();
}

std::span<const Calculator> calculators() { return kCalculators; }

}  // namespace opgauge::ascend
