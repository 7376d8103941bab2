#include <algorithm>
#include <tuple>

#include "profile/ascend/reports/reports.h"
#include "profile/export/cells.h"

namespace opgauge::ascend {
namespace {

using namespace cells;

/// A mixed kernel shows as its sub-task, and any other task with sub-tasks as a whole.
bool has_row(const DeviceTask& task) {
  return task.is_shown && (task.context == kNoId ? !task.is_replaced : task.stands_for_whole);
}

void write_task_times(const Device& device, const ExportTable::Sink& sink) {
  Row row;
  const auto write = [&](std::string_view name, std::string_view type, TaskKey key, Moment start,
                         Moment end) {
    row.clear();
    row.push_back(id(device.id()));
    row.push_back(text(name));
    row.push_back(text(type));
    row.push_back(id(key.stream));
    row.push_back(id(key.task));
    row.push_back(rounded((end - start) / 1000));
    row.push_back(stamp(device.wall(start)));
    row.push_back(stamp(device.wall(end)));
    sink(row);
  };
  for (const DeviceTask& task : device.tasks) {
    if (!has_row(task)) continue;
    write(device.host.texts[task.host != nullptr ? task.host->kernel : 0], type_of(device, task),
          task.key, task.start, task.end);
  }
  for (const Copy& copy : device.copies)
    write("MemcopyAsync", "other", copy.key, copy.start, copy.end);
}

/// Chip 0's task_time adds up the runs of each task.
void add_schedule(const Device& device, Tables& tables) {
  struct Sum {
    Statistic running;
    double waiting = 0;
    double pending = 0;
  };
  std::map<std::tuple<bool, uint32_t, uint16_t>, Sum> sums;
  double total = 0;
  for (const Scheduled& one : device.scheduled) {
    Sum& sum = sums[{one.is_cpu, one.key.task, one.key.stream}];
    sum.running.add(one.running);
    sum.waiting += one.waiting;
    sum.pending += one.pending;
    total += one.running;
  }
  std::unordered_map<uint64_t, TextId> names;
  for (const DeviceTask& task : device.tasks) {
    if (task.op != nullptr && task.is_shown) names[task.key.unbatched()] = task.op->name;
  }
  std::multimap<double, Row, std::greater<>> ranked;
  for (const auto& [key, sum] : sums) {
    const auto& [is_cpu, task, stream] = key;
    const Statistic& one = sum.running;
    ranked.emplace(one.total, Row{id(device.id()),
                                  rounded(total > 0 ? 100 * one.total / total : 0),
                                  rounded(one.total / 1000),
                                  id(one.count),
                                  rounded(one.total / static_cast<double>(one.count) / 1000),
                                  rounded(one.least / 1000),
                                  rounded(one.most / 1000),
                                  rounded(sum.waiting / 1000),
                                  rounded(one.total / 1000),
                                  rounded(sum.pending / 1000),
                                  text(is_cpu ? "kernel AI cpu task" : "kernel AI core task"),
                                  {ExportCell::Type::kText, ""},
                                  id(task),
                                  text(device.host.texts[names[TaskKey{task, stream}.id()]]),
                                  id(stream)});
  }
  std::vector<Row> rows;
  rows.reserve(ranked.size());
  for (auto& [time, row] : ranked) rows.push_back(std::move(row));
  add_table(
      tables, "task_time",
      {"Device_id", "Time(%)", "Time(us)", "Count", "Avg(us)", "Min(us)", "Max(us)", "Waiting(us)",
       "Running(us)", "Pending(us)", "Type", "API", "Task ID", "Op Name", "Stream ID"},
      std::move(rows));
}

void add_steps(const Device& device, Tables& tables) {
  const auto at = [&](std::optional<Moment> time) {
    return stamp(time ? device.wall(*time) : kNoTime);
  };
  const auto between = [](std::optional<Moment> start, std::optional<Moment> end) {
    return start && end ? rounded((*end - *start) / 1000) : ExportCell();
  };
  std::vector<Row> rows;
  std::optional<Moment> previous_end;
  for (const Iteration& one : device.track.iterations) {
    rows.push_back({id(device.id()), id(static_cast<int64_t>(one.number)), at(one.forward_start),
                    at(one.backward_end), at(one.end), between(one.start, one.end),
                    between(one.forward_start, one.backward_end),
                    between(one.backward_end, one.end), between(previous_end, one.forward_start),
                    id(one.model)});
    previous_end = one.end;
  }
  add_table(tables, "step_trace",
            {"Device_id", "Iteration ID", "FP Start(us)", "BP End(us)", "Iteration End(us)",
             "Iteration Time(us)", "FP to BP Time(us)", "Iteration Refresh(us)",
             "Data Aug Bound(us)", "Model ID"},
            std::move(rows));
}

}  // namespace

std::string type_of(const Device& device, const DeviceTask& task) {
  const Texts& texts = device.host.texts;
  if (task.op != nullptr && task.op->core != 0) return std::string(texts[task.op->core]);
  if (task.host != nullptr && texts[task.host->type] != "FFTS_PLUS")
    return std::string(texts[task.host->type]);
  return name_or_number(task.types, task.type);
}

void add_task_reports(const Device& device, Tables& tables) {
  if (device.folder.chip == 0) {
    add_schedule(device, tables);
  } else if (!device.copies.empty() || std::ranges::any_of(device.tasks, has_row)) {
    tables.push_back({"task_time",
                      {"Device_id", "kernel_name", "kernel_type", "stream_id", "task_id",
                       "task_time(us)", "task_start(us)", "task_stop(us)"},
                      [&](const ExportTable::Sink& sink) { write_task_times(device, sink); }});
  }
  add_steps(device, tables);
}

}  // namespace opgauge::ascend
