#include "tensile/tuning_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace opgauge::tensile {
namespace {

/// Short kernels need more runs for a steady time.
int runs_for(const GemmSize& size, const ProblemType& type) {
  const double work =
      static_cast<double>(size.m * size.n) * static_cast<double>(size.k * size.batch);
  const int runs = work < 0x1p25 ? 200 : work < 0x1p29 ? 30 : work < 0x1p33 ? 20 : 10;
  const int bytes = bytes_of(type.input);
  return work >= 0x1p40 || bytes > 2 ? runs : bytes == 2 ? 2 * runs : (7 * runs + 1) / 2;
}

class TuningWriter {
 public:
  TuningWriter(const Search& search, std::span<const Problem> problems, const Catalog& catalog,
               const Settings& settings)
      : search_(search),
        problems_(problems),
        catalog_(catalog),
        settings_(settings),
        type_(catalog.type),
        target_(*catalog.platform.target),
        architecture_(catalog.platform.architecture()) {}

  std::string text() && {
    add("# Written by opgauge tensile for {} on {}: {}.\n", target_.name, architecture_.name,
        type_.name());
    add("# Kernels: {}. Sizes: {}.\n", search_.kernels(), search_.members.size());
    global_parameters();
    if (settings_.is_genetic) backend();
    add("BenchmarkProblems:\n");
    problem_type();
    epilogue();
    fixed_parameters();
    fork_parameters();
    final_parameters();
    add("LibraryLogic:\n  ScheduleName: {}\n  ArchitectureName: {}\n  DeviceNames: [{}]\n",
        architecture_.schedule_name, architecture_.name, architecture_.device_names);
    if (!target_.is_rocblas) add("  LibraryType: {}\n", library_type());
    return std::move(text_);
  }

 private:
  template <typename... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    fmt::memory_buffer piece;
    fmt::format_to(fmt::appender(piece), format, std::forward<Values>(values)...);
    text_.append(piece.data(), piece.size());
  }

  std::string_view name(std::string_view parameter) const {
    if (const auto spelling = target_.spelling_of(parameter)) return *spelling;
    throw std::logic_error(fmt::format("{} has no parameter {}", target_.name, parameter));
  }

  std::string name(Type type) const { return target_.spelling_of(type, architecture_); }

  std::string_view library_type() const {
    if (settings_.seeks_one_kernel && catalog_.stream_k) return "FreeSize";
    return settings_.uses_grid || settings_.seeks_one_kernel ? "GridBased" : "Equality";
  }

  void global_parameters() {
    int runs = 0;
    for (const size_t member : search_.members) {
      runs = std::max(runs, runs_for(problems_[member].size, type_));
    }
    // Sines and cosines for floats, and random whole numbers for integers.
    const auto fill = [&](int trigonometric) {
      return type_.input == Type::kI8 ? 3 : trigonometric;
    };
    add("GlobalParameters:\n  KernelTime: true\n  PreciseKernelTime: false\n");
    add("  NumWarmups: {0}\n  EnqueuesPerSync: {0}\n  SleepPercent: {1}\n", runs,
        settings_.is_genetic ? 50 : 0);
    add("  NumElementsToValidate: {}\n", settings_.elements_to_validate);
    add("  DataInitTypeA: {0}\n  DataInitTypeB: {1}\n  DataInitTypeC: {0}\n  DataInitTypeD: {0}\n",
        fill(12), fill(13));
    add("  DataInitTypeAlpha: 1\n  DataInitTypeBeta: {:d}\n", type_.epilogue != Epilogue());
    add("  CSVExportWinner: true\n  CSVMergeSameProblemID: true\n");
    for (const auto& [parameter, value] : {std::pair("RotatingBufferSize", kRotatingMebibytes),
                                           std::pair("MaxWorkspaceSize", kWorkspaceBytes)}) {
      if (target_.spelling_of(parameter)) add("  {}: {}\n", name(parameter), value);
    }
  }

  void backend() {
    constexpr int64_t kUsualPopulation = 512;
    add("Backend:\n  Name: Ductile\n  Config:\n    soo: {}\n    n_elements_to_validate: {}\n",
        settings_.seeks_one_kernel,
        settings_.elements_to_validate == 0 ? 128 : settings_.elements_to_validate);
    if (search_.kernels() < kUsualPopulation) add("    pop_size: {}\n", search_.kernels());
    if (search_.entries.size() == 1) return;
    // Ductile draws an entry in proportion to exp(-cost / 4), so these make it follow the odds.
    constexpr double kRarest = 0.01;
    const double best = std::ranges::max(search_.entries, {}, &Entry::odds).odds;
    const char* separator = "    weights:\n    - group_0: [";
    for (const Entry& entry : search_.entries) {
      add("{}{:.2f}", separator, 1 - 4 * std::log(std::max(entry.odds / best, kRarest)));
      separator = ", ";
    }
    add("]\n");
  }

  void problem_type() {
    const bool is_reduced = type_.input == Type::kX;
    const Type input = is_reduced ? Type::kS : type_.input;
    add("- - OperationType: GEMM\n    DataType: {}\n", name(input));
    for (const int side : {0, 1}) {
      if (type_.converts(side)) add("    DataType{}: {}\n", "AB"[side], name(type_.stored[side]));
    }
    add("    DestDataType: {}\n    ComputeDataType: {}\n    HighPrecisionAccumulate: {}\n",
        name(type_.dest), name(type_.compute), input != type_.compute);
    if (is_reduced) add("    F32XdlMathOp: X\n");
    for (const int side : {0, 1}) {
      add("    Transpose{}: {}\n", "AB"[side], type_.transposes[side] != 'N');
      if (type_.transposes[side] == 'C') add("    ComplexConjugate{}: true\n", "AB"[side]);
    }
    add("    UseBeta: true\n    Batched: true\n");
  }

  void epilogue() {
    const Epilogue& fused = type_.epilogue;
    if (fused.bias) {
      add("    UseBias: 1\n    BiasSrc: {}\n    BiasDataTypeList: [{}]\n", fused.bias_source,
          name(*fused.bias));
    }
    if (!fused.activation.empty() || fused.keeps_e) {
      add("    Activation: true\n    ActivationType: hipblaslt_all\n");
    }
    if (fused.scale_ab != Epilogue::Scale::kNone) {
      add("    UseScaleAB: {}\n", fused.scale_ab == Epilogue::Scale::kScalar ? "Scalar" : "Vector");
    }
    if (fused.scales_cd) add("    UseScaleCD: true\n");
    if (fused.scales_alpha) add("    UseScaleAlphaVec: 1\n");
    if (fused.keeps_e) add("    UseE: true\n");
    if (fused.is_gradient) add("    Gradient: true\n");
  }

  template <typename Value>
  void list(std::string_view parameter, const Value& value) {
    add("    - {}: [{}]\n", name(parameter), value);
  }

  /// The model of kernel.cpp rests on these.
  void fixed_parameters() {
    add("  - BenchmarkCommonParameters:\n");
    list("KernelLanguage", "Assembly");
    if (target_.is_rocblas) list("EdgeType", "ShiftPtr");
    add("    ForkParameters:\n");
    list("PrefetchGlobalRead", 2);
    list("PrefetchLocalRead", 1);
    list("ClusterLocalRead", target_.is_rocblas ? 0 : 1);
    list("ScheduleIterAlg", 3);
    list("SourceSwap", true);
    if (catalog_.stream_k) {
      list("StreamK", kStreamKMode);
      list("UseSgprForGRO", 0);  // Stream-K needs the scalar registers itself.
    } else {
      list("GlobalSplitUAlgorithm", "MultipleBuffer");
    }
    if (!target_.is_rocblas) return;
    list("TransposeLDS", type_.is_k_major(0) || type_.is_k_major(1) ? 1 : 0);
    list("MinKForGSU", 16);
  }

  void fork_parameters() {
    for (const ForkLists::List& one : search_.lists.lists()) {
      list(one.name, fmt::format("{}", fmt::join(one.values, ", ")));
    }
    add("    - Groups:\n");
    const std::array names{name("MatrixInstruction"), name("DepthU"), name("1LDSBuffer")};
    const char* lead = "      - - ";
    for (const Entry& entry : search_.entries) {
      const Kernel& kernel = entry.fitted->kernel;
      add("{}{{{}: [{}], {}: {}, {}: {:d}", lead, names[0], fmt::join(kernel.mi.numbers(), ", "),
          names[1], kernel.depth_u, names[2], kernel.one_lds_buffer);
      if (entry.gsu > 1) member("GlobalSplitU", entry.gsu);
      departures(*entry.fitted);
      text_ += "}\n";
      lead = "        - ";
    }
  }

  template <typename Value>
  void member(std::string_view parameter, const Value& value) {
    add(", {}: {}", name(parameter), value);
  }

  /// From the target's defaults.
  void departures(const FittedKernel& fitted) {
    constexpr int kUsualStride = 256;
    const Kernel& kernel = fitted.kernel;
    if (kernel.lsu > 1) {
      const int along_m = kernel.mi.instruction.m * kernel.mi.blocks_along_m * kernel.mi.waves[0];
      member("WorkGroup", fmt::format("[{}, {}, {}]", along_m,
                                      kWaveThreads * kernel.mi.wave_count() / along_m, kernel.lsu));
    }
    const int row_bytes = kernel.depth_u * bytes_of(type_.input);
    if (row_bytes > kUsualStride) member("StaggerUStride", row_bytes);
    if (kernel.arch_vgpr) member("MIArchVgpr", true);
    if (!kernel.clusters_local_reads) member("ClusterLocalRead", 0);
    if (kernel.narrows_local_reads) {
      member("LocalReadVectorWidth", fitted.footprint.local_read_width);
    }
    for (const int side : {0, 1}) {
      const OperandLayout& operand = fitted.footprint.operands[side];
      const auto of_operand = [&](std::string_view stem, int value) {
        member(fmt::format("{}{}", stem, "AB"[side]), value);
      };
      if (kernel.narrows_vectors || target_.is_rocblas) {
        of_operand("VectorWidth", operand.vector_width);
        of_operand("GlobalReadVectorWidth", operand.load_width);
      }
      if (!kernel.is_padded || target_.is_rocblas) {
        of_operand("LdsPad", operand.pad);
        of_operand("LdsBlockSizePerPad", operand.pad_interval_bytes);
      }
    }
  }

  void final_parameters() {
    add("    BenchmarkFinalParameters:\n    - ProblemSizes:\n");
    for (const size_t member : search_.members) {
      add("      - Exact: {}\n", size_text(problems_[member].size));
    }
    const Epilogue& fused = type_.epilogue;
    if (fused.bias) add("    - BiasTypeArgs: [{}]\n", name(*fused.bias));
    if (!fused.activation.empty()) add("    - ActivationArgs: [[Enum: {}]]\n", fused.activation);
  }

  const Search& search_;
  std::span<const Problem> problems_;
  const Catalog& catalog_;
  const Settings& settings_;
  const ProblemType& type_;
  const Target& target_;
  const Architecture& architecture_;
  std::string text_;
};

}  // namespace

std::string tuning_file(const Search& search, std::span<const Problem> problems,
                        const Catalog& catalog, const Settings& settings) {
  return TuningWriter(search, problems, catalog, settings).text();
}

double device_memory_bytes(std::span<const size_t> members, std::span<const Problem> problems,
                           const Target& target) {
  std::array<double, 3> largest{};
  for (const size_t member : members) {
    const auto& [type, size, calls, share] = problems[member];
    const auto bytes = [&](int64_t elements, Type of) {
      return static_cast<double>(elements) * static_cast<double>(size.batch) * bytes_of(of);
    };
    const int outputs = type.epilogue.keeps_e ? 3 : 2;
    largest[0] = std::max(largest[0], bytes(size.m * size.k, type.stored[0]));
    largest[1] = std::max(largest[1], bytes(size.n * size.k, type.stored[1]));
    largest[2] = std::max(largest[2], bytes(size.m * size.n, type.dest) * outputs);
  }
  const int64_t rotating = target.spelling_of("RotatingBufferSize") ? kRotatingMebibytes << 20 : 0;
  return std::reduce(largest.begin(), largest.end()) +
         static_cast<double>(kWorkspaceBytes + rotating);
}

}  // namespace opgauge::tensile
