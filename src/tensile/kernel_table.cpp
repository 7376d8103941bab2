#include "tensile/kernel_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/csv.h"
#include "base/document.h"
#include "base/error.h"
#include "base/text.h"
#include "base/values.h"
#include "tensile/entries.h"
#include "tensile/nodes.h"

namespace opgauge::tensile {
namespace {

class RowReader {
 public:
  RowReader(const CsvRow& header, const CsvRow& row) : header_(header), row_(row) {}

  /// A column with no `otherwise` must have a value.
  template <typename Read>
  auto value(const char* column, const std::string& otherwise, const Read& read) const {
    const std::vector<std::string>& names = header_.cells;
    const auto at =
        static_cast<size_t>(std::ranges::find(names, lowercase(column)) - names.begin());
    const bool is_given = at < names.size() && at < row_.cells.size() && !row_.cells[at].empty();
    try {
      if (!is_given && otherwise.empty()) throw InputError("it has no value");
      return read(is_given ? row_.cells[at] : otherwise);
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}: {}", row_.line, column, error.what()));
    }
  }

  int count(const char* column, int least, int most, const std::string& otherwise = "") const {
    return value(column, otherwise, [&](const std::string& text) {
      return static_cast<int>(read_whole_number(text, least, most));
    });
  }

  ProblemType type() const {
    const auto same = [](const std::string& text) { return text; };
    const bool has_conversions = value("type_mfma", "-", same) != "-";
    const Type input = value(has_conversions ? "type_mfma" : "type", "", type_named);
    ProblemType type = problem_type_of(input, {}, {});
    const auto transpose = [&](const std::string& text) { return read_transpose(text, input); };
    type.transposes = {value("transA", "", transpose), value("transB", "", transpose)};
    for (const int side : {0, 1}) {
      type.stored[side] = stored_as(
          value(side == 0 ? "type_a" : "type_b", std::string(name_of(input)), type_named), side);
    }
    return type;
  }

  Kernel kernel() const {
    const int blocks = count("mi_b", 1, 16, "1");
    return {.mi = {{count("mi_m", 1, 64), count("mi_n", 1, 64), count("mi_k", 1, 1024), blocks},
                   count("mi_block_m", 1, blocks, "1"),
                   {count("wave_tile_m", 1, 64), count("wave_tile_n", 1, 64)},
                   {count("waves_m", 1, 16), count("waves_n", 1, 16)}},
            .depth_u = count("DepthU", 1, 1024),
            .lsu = count("LSU", 1, 16, "1"),
            .stream_k = count("StreamK", 0, kStreamKMode, "0") > 0,
            .one_lds_buffer = value("one_lds_buffer", "1", read_flag)};
  }

 private:
  const CsvRow& header_;
  const CsvRow& row_;
};

std::string adjustments_of(const Kernel& kernel) {
  std::vector<std::string> words;
  if (kernel.narrows_local_reads) words.emplace_back("narrow LDS reads");
  if (!kernel.clusters_local_reads) words.emplace_back("unclustered LDS reads");
  if (kernel.narrows_vectors) words.emplace_back("narrow vectors");
  if (!kernel.is_padded) words.emplace_back("no padding");
  return join_with_and(words);
}

KernelVerdicts::Row verdict_of(const RowReader& reader, int64_t line, const Platform& platform) {
  const ProblemType type = reader.type();
  const Kernel kernel = reader.kernel();
  FittedKernel plain{kernel, {.fault = Fault::kInstruction}};
  FittedKernel best = plain;
  if (std::ranges::count(instructions_for(platform.architecture().isa, type.input),
                         kernel.mi.instruction, &TimedInstruction::instruction) > 0) {
    plain.footprint = footprint_of(kernel, type, platform);
    best = fitted(kernel, type, platform);
  }
  const Fault fault = plain.footprint.fault;
  return {.line = line,
          .problem_type =
              fmt::format("{} {}{}", name_of(type.input), type.transposes[0], type.transposes[1]),
          .kernel = Entry{&plain}.outline(),
          .one_lds_buffer = kernel.one_lds_buffer,
          .is_accepted = fault == Fault::kNone || fault == Fault::kRegisters,
          .fault = std::string(name_of(fault)),
          .lds_bytes = plain.footprint.lds_bytes,
          .registers = plain.footprint.registers,
          .is_writable = best.footprint.fault == Fault::kNone,
          .adjustments = adjustments_of(best.kernel)};
}

}  // namespace

KernelVerdicts check_kernel_table(const std::string& path, const Platform& platform) {
  const std::string text = read_document(path, 64 << 20);
  try {
    const CsvTable table = parse_csv(
        text, [](const auto& names) { return std::ranges::count(names, "mi_m") > 0; },
        "the columns of a kernel, such as mi_m");
    KernelVerdicts verdicts;
    for (const CsvRow& row : table.rows) {
      if (row.cells.size() > table.header.cells.size()) {
        throw InputError(fmt::format("line {}: more cells than the header has", row.line));
      }
      verdicts.rows.push_back(verdict_of(RowReader(table.header, row), row.line, platform));
    }
    return verdicts;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace opgauge::tensile
