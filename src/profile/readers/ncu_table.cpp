#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "profile/readers/readers.h"
#include "profile/readers/table.h"

namespace opgauge {
namespace {

constexpr std::string_view kChipName = "device__attribute_display_name";

/// The metrics that give a launch's time, the best first.
constexpr std::array<std::string_view, 7> kDurations{
    "gpu__time_duration.sum", "duration",
    "gpu__time_duration.avg", "gpu__time_duration.max",
    "gpu__time_active.avg",   "gpu__time_active.sum",
    "gpu__time_active.max"};

size_t rank_as_duration(std::string_view field) {
  return std::ranges::find(kDurations, field) - kDurations.begin();
}

/// Units are scaled to suit each value. Counters are kept in bytes and microseconds.
double unit_factor(std::string_view unit) {
  if (const auto power = time_power(unit)) return std::pow(10.0, *power - 3);
  const size_t prefix = std::string_view("KMGT").find(unit.empty() ? ' ' : unit[0]);
  const bool is_scaled = prefix != std::string_view::npos &&
                         (unit.substr(1).starts_with("byte") || unit.substr(1) == "hz");
  return is_scaled ? std::pow(1000.0, prefix + 1) : 1;
}

/// "(256, 1, 1)".
std::optional<double> volume(std::string_view text) {
  if (!text.starts_with('(') || !text.ends_with(')')) return std::nullopt;
  double product = 1;
  for (const std::string& size : split(text.substr(1, text.size() - 2), ',')) {
    const auto factor = parse_number(size);
    if (!factor) return std::nullopt;
    product *= *factor;
  }
  return product;
}

/// The leading columns, which every page has.
class Launches {
 public:
  Launches(Table& table, Profile& profile)
      : table_(table),
        profile_(profile),
        counters_(profile),
        id_(table.column({"id"})),
        process_(table.column({"process_id"})),
        name_(table.column({"kernel_name"})),
        device_(table.column({"device"})),
        stream_(table.column({"stream"})),
        grid_(table.column({"grid_size"})),
        block_(table.column({"block_size"})),
        invocations_(table.column({"invocations"})) {}

  /// The task of this row, which is added if it is new.
  size_t task() {
    std::string key;
    for (const size_t column : {id_, process_, name_, device_, grid_, block_}) {
      key.append(table_.text(column)).push_back('\n');
    }
    if (const auto known = tasks_.find(key); known != tasks_.end()) return known->second;
    const int32_t count = invocations_ == Header::kAbsent ? 1 : table_.id(invocations_, 0);
    if (count == 0 || (invocations_ == Header::kAbsent && table_.id(id_, kNone) == kNone)) {
      throw Table::BadRow("it names no launch");
    }
    table_.add({.name = profile_.intern(table_.text(name_)),
                .device = table_.id(device_, 0),
                .stream = table_.id(stream_, kNone),
                .count = static_cast<uint32_t>(count)});
    profile_.set_counter(counters_.blocks, volume(table_.text(grid_)));
    profile_.set_counter(counters_.block_threads, volume(table_.text(block_)));
    ranks_.resize(profile_.tasks.size(), kDurations.size());
    return tasks_[key] = profile_.tasks.size() - 1;
  }

  void set_metric(size_t index, const std::string& field, const std::string& unit, size_t column) {
    Task& task = profile_.tasks[index];
    if (field == kChipName) profile_.chips[task.device].name = valid_utf8(table_.text(column));
    if (const size_t rank = rank_as_duration(field); rank < ranks_[index]) {
      set_duration(task, unit, column);
      ranks_[index] = rank;
    }
    const auto value = table_.decimal_if_any(column);
    // A label may stand for both a share and a rate, as "Memory Throughput" does.
    const bool is_share = unit == "%" && field.find("__") == std::string::npos;
    if (!value) return;
    if (Counter* counter = profile_.counter(is_share ? field + "_pct" : field)) {
      counter->set(index, value->value() * unit_factor(unit));
    }
  }

  void report_untimed() const {
    const auto untimed = std::ranges::count(ranks_, kDurations.size());
    if (untimed == 0) return;
    profile_.warn(
        "no-durations",
        fmt::format("{} of {} launches have no duration; collect gpu__time_duration.sum", untimed,
                    ranks_.size()),
        untimed == std::ssize(ranks_) ? Caveat::Severity::kBroken : Caveat::Severity::kWarning);
  }

 private:
  void set_duration(Task& task, const std::string& unit, size_t column) {
    const auto power = time_power(unit);
    if (!power) throw Table::BadRow(fmt::format("its duration is in '{:.20}'", valid_utf8(unit)));
    const Decimal::Rounded each = table_.time({column, *power});
    const double total = (static_cast<double>(each.whole) + each.thousandths / 1000.0) * task.count;
    constexpr double kDay = 86'400e9;
    if (total < 0 || total > kDay) throw Table::BadRow("its duration is impossible");
    task.duration = std::llround(total);
  }

  Table& table_;
  Profile& profile_;
  LaunchCounters counters_;
  size_t id_, process_, name_, device_, stream_, grid_, block_, invocations_;
  std::map<std::string, size_t> tasks_;
  std::vector<size_t> ranks_;  ///< By task: which of kDurations timed it.
};

}  // namespace

void read_ncu_metrics(Table& table, Profile& profile) {
  const size_t metric = table.column({"metric_name"});
  const size_t unit = table.column({"metric_unit"});
  const size_t value = table.column({"metric_value", "average"});
  const size_t rule = table.column({"rule_name"});
  const size_t speedup = table.column({"estimated_speedup"});
  Launches launches(table, profile);
  table.each_row(
      [&] {
        const size_t task = launches.task();
        const std::string field = field_name(table.text(metric));
        if (!field.empty()) {
          launches.set_metric(task, field, std::string(table.text(unit)), value);
        } else if (const std::string name = field_name(table.text(rule)); !name.empty()) {
          launches.set_metric(task, "rule_" + name, "%", speedup);
        }
      },
      value + 1);
  launches.report_untimed();
}

void read_ncu_raw(Table& table, Profile& profile) {
  const std::vector<std::string>& fields = table.header().fields;
  std::map<size_t, std::string> units;
  Launches launches(table, profile);
  const size_t name = table.column({"kernel_name"});
  table.each_row([&] {
    if (table.text(name).empty()) {
      for (size_t column = 0; column < fields.size(); ++column) {
        const bool is_metric = table.header().titles[column].find('_') != std::string::npos;
        if (is_metric) units[column] = table.text(column);
      }
      return;
    }
    if (units.empty()) throw InputError("the row of units under the header is missing");
    const size_t task = launches.task();
    for (const auto& [column, unit] : units) {
      launches.set_metric(task, fields[column], unit, column);
    }
  });
  launches.report_untimed();
}

}  // namespace opgauge
