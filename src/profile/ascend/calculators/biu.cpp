#include <fmt/core.h>

#include "base/text.h"
#include "profile/ascend/calculators/calculators.h"

namespace opgauge::ascend {
namespace {

using Block = std::array<uint8_t, 32>;

uint64_t bits_of(const Block& block, size_t first, size_t count) {
  uint64_t value = 0;
  for (size_t i = 0; i < count; ++i) {
    value |= static_cast<uint64_t>(block[(first + i) / 8] >> ((first + i) % 8) & 1) << i;
  }
  return value;
}

/// A cube core's record holds two blocks, in pieces of eight bytes that take turns.
Block block_in(const Record& record, size_t first, size_t stride) {
  Block block{};
  for (size_t i = 0; i < block.size(); ++i) block[i] = record.u8(first + i / 8 * stride + i % 8);
  return block;
}

/// The pipes' totals have 12 bits and wrap.
BiuSample cycles_since(const Block& block, std::array<uint32_t, 6>& totals, size_t absent_pipe) {
  const auto field = [&](size_t index) { return bits_of(block, 12 * index, 12); };
  BiuSample sample{field(7) | field(8) << 12 | field(14) << 24 | field(15) << 36 |
                   bits_of(block, 240, 16) << 48};
  for (size_t pipe = 0; pipe < totals.size(); ++pipe) {
    if (pipe != absent_pipe)
      sample.values[pipe] = (field(pipe) - std::exchange(totals[pipe], field(pipe))) % 4096;
  }
  return sample;
}

BiuSample flows_in(const Block& block) {
  BiuSample sample{bits_of(block, 176, 64)};
  for (size_t i = 0; i < 4; ++i) sample.values[i] = bits_of(block, 32 + 24 * i, 24);
  return sample;
}

void read_core(Device& device, const std::string& file, int64_t group, const std::string& core,
               Caveats& caveats) {
  constexpr int kFirstVectorCore = 25;
  const bool is_cube = core == "aic";
  const int half = core == "aiv1" ? 1 : 0;
  BiuSeries cycles{fmt::format("{}_core{}_group{}", core,
                               is_cube ? group : kFirstVectorCore + 2 * group + half, group),
                   is_cube ? 1 : 2 + half};
  BiuSeries flows{fmt::format("biu_group{}", group), 4};
  std::array<uint32_t, 6> totals{};
  device.folder.data.each_record(file, {is_cube ? 96U : 64U}, caveats, [&](const Record& record) {
    if (is_cube) flows.samples.push_back(flows_in(block_in(record, 32, 16)));
    cycles.samples.push_back(is_cube ? cycles_since(block_in(record, 40, 16), totals, 0)
                                     : cycles_since(block_in(record, 32, 8), totals, 2));
  });
  if (is_cube) device.biu.push_back(std::move(flows));
  device.biu.push_back(std::move(cycles));
}

}  // namespace

double biu_period(const Folder& folder) {
  return parse_number(folder.setting({"instr_profiling_freq", "instrProfilingFreq"})).value_or(0);
}

void read_biu(Device& device, Caveats& caveats) {
  for (const std::string& file : device.folder.data.names()) {
    const std::vector<std::string> parts = split(file, '_');
    if (parts.size() != 3 || parts[0] != "instr.group") continue;
    const int64_t group = parse_integer(parts[1]).value_or(-1);
    if (group >= 0 && group < 1024 &&
        (parts[2] == "aic" || parts[2] == "aiv0" || parts[2] == "aiv1")) {
      read_core(device, file, group, parts[2], caveats);
    }
  }
}

}  // namespace opgauge::ascend
