#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "profile/ascend_columns.h"
#include "profile/export/cells.h"
#include "profile/link.h"

namespace opgauge {
namespace {

using namespace cells;

ExportCell counter(std::span<const double> values, size_t row) {
  return values.empty() ? ExportCell() : number(values[row]);
}

/// Ranks often all call their device 0; then each gets its position instead.
std::vector<int64_t> device_ids(const Capture& capture) {
  std::vector<int64_t> ids;
  ids.reserve(capture.devices.size());
  for (const DevicePart& device : capture.devices) ids.push_back(device.id);
  if (std::set(ids.begin(), ids.end()).size() == ids.size()) return ids;
  for (size_t i = 0; i < ids.size(); ++i) ids[i] = static_cast<int64_t>(i);
  return ids;
}

std::string_view core_of(const Profile& profile, const Task& task) {
  if (task.core != 0) return profile.texts[task.core];
  return task.work == Work::kCommunication && profile.vendor != Vendor::kAscend ? "COMMUNICATION"
                                                                                : "";
}

class OpSummary {
 public:
  explicit OpSummary(const Capture& capture) : capture_(capture) {
    for (const std::string title :
         {"Model ID", "Task ID", "Task Wait Time(us)", "Block Dim", "Mix Block Dim"}) {
      fields_.push_back(field_name(title));
    }
    titles_ = op_summary_titles();
    for (const auto& profile : capture.profiles) {
      for (const std::string& field : profile->counter_order) {
        const Counter& one = profile->counters.at(field);
        const bool is_own =
            profile->format.ends_with("summary") || profile->format.ends_with("details");
        if ((one.values.empty() && !is_own) || std::ranges::count(fields_, field) > 0 ||
            is_reserved(field))
          continue;
        fields_.push_back(field);
        titles_.push_back(one.header);
      }
      has_steps_ |=
          std::ranges::any_of(profile->tasks, [](const Task& task) { return task.step != kNone; });
      has_calls_ |=
          std::ranges::any_of(profile->tasks, [](const Task& task) { return task.count != 1; });
      has_callers_ |= !profile->operators.empty();
    }
    if (has_steps_) titles_.emplace_back("Step Id");
    if (has_calls_) titles_.emplace_back("Calls");
    if (has_callers_) titles_.emplace_back("Framework Operator");
  }

  const std::vector<std::string>& titles() const { return titles_; }

  void operator()(const ExportTable::Sink& sink) const {
    const std::vector<int64_t> ids = device_ids(capture_);
    for (size_t i = 0; i < ids.size(); ++i) write(capture_.devices[i], ids[i], sink);
  }

 private:
  bool is_reserved(const std::string& field) const {
    return field == "calls" || field == "framework_operator" ||
           std::ranges::count(titles_, field,
                              [](const std::string& title) { return field_name(title); }) > 0;
  }

  using Counters = std::vector<std::span<const double>>;

  static ExportCell exact_duration(const Task& task) {
    return task.extra_ps == 0
               ? micros(task.duration)
               : number((1000 * static_cast<double>(task.duration) + task.extra_ps) / 1e6);
  }

  Row row_of(const DevicePart& device, const Counters& counters, size_t index, Nanos wait) const {
    const Profile& profile = *device.profile;
    const Task& task = device.tasks[index];
    const CallSignature& signature = profile.signatures[task.signature];
    // Written out in full, a spreadsheet's rounded stamps would pass for real ones.
    const Nanos start = profile.has_exponent_stamps ? kNoTime : task.start;
    Row row{{},
            counter(counters[0], index),
            counter(counters[1], index),
            id(task.stream),
            text(profile.texts[task.name]),
            text(profile.texts[profile.vendor == Vendor::kAscend ? task.type : task.name]),
            text(profile.texts[signature.state]),
            text(core_of(profile, task)),
            micros(start),
            exact_duration(task),
            counters[2].empty() ? micros(wait) : counter(counters[2], index),
            counter(counters[3], index),
            counter(counters[4], index)};
    for (const SignatureColumn& column : std::span(kSignatureColumns).subspan(1)) {
      const std::string_view value = profile.texts[signature.*column.member];
      const bool is_quoted = column.title.ends_with("Shapes") && !value.empty();
      row.push_back(text(is_quoted ? fmt::format("\"{}\"", value) : std::string(value)));
    }
    for (size_t extra = 5; extra < counters.size(); ++extra)
      row.push_back(counter(counters[extra], index));
    if (has_steps_) row.push_back(id(task.step));
    if (has_calls_) row.push_back(id(task.count));
    if (has_callers_) row.push_back(text(task.caller != kNone ? profile.texts[task.type] : ""));
    return row;
  }

  void write(const DevicePart& device, int64_t device_id, const ExportTable::Sink& sink) const {
    Counters counters;
    counters.reserve(fields_.size());
    for (const std::string& field : fields_) counters.push_back(device.counter(field));
    Nanos end = kNoTime;
    for (size_t index = 0; index < device.tasks.size(); ++index) {
      const Task& task = device.tasks[index];
      if (!task.is_execution) continue;
      Nanos wait = kNoTime;
      if (task.start != kNoTime) {
        wait = end == kNoTime ? 0 : std::max<Nanos>(0, task.start - end);
        end = task.start + task.duration;
      }
      Row row = row_of(device, counters, index, wait);
      row[0] = id(device_id);
      sink(row);
    }
  }

  const Capture& capture_;
  std::vector<std::string>
      fields_;  ///< Of the counters: five that have a fixed place, then the rest.
  std::vector<std::string> titles_;
  bool has_steps_ = false;
  bool has_calls_ = false;
  bool has_callers_ = false;
};

struct Statistic {
  Total total;
  Nanos least = INT64_MAX;
  Nanos most = 0;
  double squares = 0;

  void add(const Task& task) {
    total.add(task);
    least = std::min(least, task.duration / task.count);
    most = std::max(most, task.duration / task.count);
    squares += std::pow(static_cast<double>(task.duration) / 1000, 2);
  }
  double mean() const {
    return static_cast<double>(total.time()) / 1000 / static_cast<double>(total.count);
  }
};

using Statistics = std::map<std::pair<std::string_view, std::string_view>, Statistic>;

std::multimap<Nanos, const Statistics::value_type*, std::greater<>> ranked(
    const Statistics& statistics) {
  std::multimap<Nanos, const Statistics::value_type*, std::greater<>> order;
  for (const auto& entry : statistics) order.emplace(entry.second.total.time(), &entry);
  return order;
}

/// As in msprof, communication has a table of its own.
void write_statistics(const Capture& capture, bool of_communication,
                      const ExportTable::Sink& sink) {
  const std::vector<int64_t> ids = device_ids(capture);
  for (size_t i = 0; i < ids.size(); ++i) {
    const Profile& profile = *capture.devices[i].profile;
    Statistics statistics;
    Total all;
    for (const Task& task : capture.devices[i].tasks) {
      if (!task.is_execution || (task.work == Work::kCommunication) != of_communication) continue;
      statistics[{profile.texts[profile.operator_of(task)], core_of(profile, task)}].add(task);
      all.add(task);
    }
    for (const auto& [time, entry] : ranked(statistics)) {
      const auto& [key, one] = *entry;
      Row row{id(ids[i]),
              text(key.first),
              text(key.second),
              id(one.total.count),
              micros(time),
              micros(one.least),
              rounded(one.mean()),
              micros(one.most),
              rounded(100 * static_cast<double>(time) / static_cast<double>(all.time()))};
      if (of_communication) row.erase(row.begin() + 2);
      sink(row);
    }
  }
}

/// Operators are counted by their self time.
void write_host_statistics(const Capture& capture, const ExportTable::Sink& sink) {
  Statistics statistics;
  for (const auto& profile : capture.profiles) {
    for (const HostEvent& call : profile->calls) {
      statistics[{"runtime", profile->texts[call.name]}].add({.duration = call.duration});
    }
    const std::vector<Nanos> own = self_times(*profile);
    for (size_t i = 0; i < own.size(); ++i) {
      statistics[{"operator", profile->texts[profile->operators[i].name]}].add(
          {.duration = own[i]});
    }
  }
  for (const auto& [time, entry] : ranked(statistics)) {
    const auto& [key, one] = *entry;
    const double variance =
        one.squares / static_cast<double>(one.total.count) - one.mean() * one.mean();
    sink(Row{text("host"), text(key.first), text(key.second), micros(time), id(one.total.count),
             rounded(one.mean()), micros(one.least), micros(one.most),
             rounded(std::max(0.0, variance))});
  }
}

void write_copies(const Capture& capture, const ExportTable::Sink& sink) {
  const std::vector<int64_t> ids = device_ids(capture);
  for (size_t i = 0; i < ids.size(); ++i) {
    const DevicePart& device = capture.devices[i];
    const std::span<const double> bytes = device.counter("bytes");
    for (size_t row = 0; row < device.tasks.size(); ++row) {
      const Task& task = device.tasks[row];
      if (task.is_execution || task.work != Work::kCopy) continue;
      sink(Row{id(ids[i]), id(task.stream), text(device.profile->texts[task.name]),
               text(device.profile->texts[task.core]), micros(task.start), micros(task.duration),
               counter(bytes, row)});
    }
  }
}

}  // namespace

std::vector<ExportTable> export_tables(const Capture& capture) {
  using Sink = ExportTable::Sink;
  const auto any_task = [&](const auto& fits) {
    return std::ranges::any_of(capture.profiles, [&](const auto& profile) {
      return std::ranges::any_of(profile->tasks, fits);
    });
  };
  const OpSummary summary(capture);
  std::vector<std::string> titles{"Device_id",    "OP Type",        "Core Type",
                                  "Count",        "Total Time(us)", "Min Time(us)",
                                  "Avg Time(us)", "Max Time(us)",   "Ratio(%)"};
  std::vector<ExportTable> tables{
      {"op_summary", summary.titles(), summary},
      {"op_statistic", titles, [&](const Sink& sink) { write_statistics(capture, false, sink); }}};
  if (any_task([](const Task& task) { return task.work == Work::kCommunication; })) {
    titles.erase(titles.begin() + 2);
    tables.push_back({"communication_statistic", titles,
                      [&](const Sink& sink) { write_statistics(capture, true, sink); }});
  }
  if (std::ranges::any_of(capture.profiles, [](const auto& one) {
        return !one->calls.empty() || !one->operators.empty();
      })) {
    tables.push_back({"api_statistic",
                      {"Device_id", "Level", "API Name", "Time(us)", "Count", "Avg(us)", "Min(us)",
                       "Max(us)", "Variance"},
                      [&](const Sink& sink) { write_host_statistics(capture, sink); }});
  }
  if (any_task([](const Task& task) { return task.work == Work::kCopy && !task.is_execution; })) {
    tables.push_back(
        {"copies",
         {"Device_id", "Stream ID", "Copy", "Direction", "Start Time(us)", "Duration(us)", "Bytes"},
         [&](const Sink& sink) { write_copies(capture, sink); }});
  }
  return tables;
}

}  // namespace opgauge
