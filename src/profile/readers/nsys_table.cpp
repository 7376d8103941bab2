#include "base/text.h"
#include "profile/readers/readers.h"
#include "profile/readers/table.h"

namespace opgauge {
namespace {

/// The bytes in the unit that ends a title, as in "Bytes (MB)".
double unit_bytes(const Header& header, size_t column) {
  if (column == Header::kAbsent) return 1;
  const std::string title = lowercase(header.titles[column]);
  double decimal = 1;
  double binary = 1;
  for (const std::string prefix : {"(k", "(m", "(g"}) {
    decimal *= 1000;
    binary *= 1024;
    if (title.ends_with(prefix + "b)")) return decimal;
    if (title.ends_with(prefix + "ib)")) return binary;
  }
  return 1;
}

}  // namespace

void read_nsys_trace(Table& table, Profile& profile) {
  const TimeColumn start = table.time_column({"start"}, 0);
  const TimeColumn duration = table.time_column({"duration"}, 0);
  const size_t name = table.column({"name"});
  const size_t device = table.column({"device"});
  const size_t stream = table.column({"strm"});
  const size_t correlation = table.column({"corrid"});
  const size_t registers = table.column({"reg_trd"});
  const size_t bytes = table.column({"bytes"});
  const double byte_unit = unit_bytes(table.header(), bytes);
  const std::array grid{table.column({"grdx"}), table.column({"grdy"}), table.column({"grdz"})};
  const std::array block{table.column({"blkx"}), table.column({"blky"}), table.column({"blkz"})};
  const LaunchCounters counters(profile);
  table.each_row([&] {
    const bool is_copy = table.text(grid[0]).empty() && table.text(name).starts_with('[');
    Task task = is_copy ? copy_named(table.text(name), profile)
                        : Task{.name = profile.intern(table.text(name))};
    task.duration = table.time(duration).whole;
    task.start = table.stamp(start);
    task.correlation = table.id(correlation, kNone);
    task.device = table.id(device, 0);
    task.stream = table.id(stream, kNone);
    table.add(task);
    if (!profile.chips.contains(task.device)) {
      const std::string_view chip = table.text(device);
      profile.chips[task.device].name = valid_utf8(trim(chip.substr(0, chip.rfind('('))));
    }
    profile.set_counter(counters.blocks, table.product({grid[0], grid[1], grid[2]}));
    profile.set_counter(counters.block_threads, table.product({block[0], block[1], block[2]}));
    profile.set_counter(counters.registers, table.number(registers));
    if (const auto size = table.number(bytes))
      profile.set_counter(counters.bytes, *size * byte_unit);
  });
}

}  // namespace opgauge
