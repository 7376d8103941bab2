#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/ascend/host.h"
#include "profile/ascend/track.h"

// What the calculators find out about one device.

namespace opgauge::ascend {

struct DeviceTask {
  Moment start;
  Moment end;
  TaskKey key;
  uint32_t context = kNoId;
  Numbering types;
  uint8_t type;
  bool has_subtasks = false;
  bool is_replaced = false;       ///< Its sub-task 0 stands for it.
  bool stands_for_whole = false;  ///< Set in that sub-task.
  bool is_shown = true;           ///< It lies in the part of the capture that was asked for.
  uint32_t run = 0;               ///< A replayed graph runs one host task many times.
  const HostTask* host = nullptr;
  const Operator* op = nullptr;
  int32_t counters = kNone;

  double micros() const { return (end - start) / 1000; }
};

using Counts = std::array<double, 10>;

/// What one kind of core counted.
struct Reading {
  double cycles = 0;
  Counts counts{};
  double micros = 0;  ///< Only chips 15 and 16 measure it.
};

struct CounterRecord {
  Moment end;
  TaskKey key;
  uint32_t context = kNoId;
  int32_t other = kNone;  ///< A mixed task's second reading.
  uint16_t blocks = 0;    ///< Only chip 0 gives it.
  bool is_vector = false;
  Reading reading;
};

struct Copy {
  Moment received;
  Moment start;
  Moment end;
  TaskKey key;
};

/// Chip 0's account of a task.
struct Scheduled {
  TaskKey key;
  bool is_cpu;
  Moment start;
  double running;
  double waiting;
  double pending;
};

/// A rate is NaN where the chip gives none.
struct CacheRecord {
  TaskKey key;
  double first_rate;
  double second_rate;
};

struct BiuSample {
  uint64_t count;
  std::array<uint32_t, 6> values;
};

/// The cycles of a core's pipes, or a group's latencies and flows.
struct BiuSeries {
  std::string unit;
  int kind;  ///< 1 the cube core, 2 and 3 the vector cores, 4 the group.
  std::vector<BiuSample> samples;

  bool is_flow() const { return kind == 4; }
  std::span<const char* const> names() const;
};

struct TimedTransfer {
  const DeviceTask* task;
  Transfer transfer;
  double gigabytes_per_second = 0;
};

struct Collective {
  std::string name;
  std::string type;
  Moment start = HUGE_VAL;
  Moment end = -HUGE_VAL;
  CollectiveInfo info;
  uint32_t ranks = 0;
  uint32_t model = kNoId;
  int32_t connection = kNone;
  std::vector<TimedTransfer> transfers;
};

/// One of the two is set.
struct SummaryRow {
  const DeviceTask* task;
  const Collective* collective;

  Moment start() const { return task != nullptr ? task->start : collective->start; }
  Moment end() const { return task != nullptr ? task->end : collective->end; }
};

/// Of durations in nanoseconds.
struct Statistic {
  std::string type;
  std::string core;
  int64_t count = 0;
  double total = 0;
  double least = HUGE_VAL;
  double most = 0;
  bool is_whole = true;

  void add(double duration);
};

/// A value and the moment from which it holds.
using Levels = std::vector<std::pair<Moment, double>>;

struct Device {
  Folder folder;
  const Host& host;
  std::span<const HostTask> host_tasks;
  std::unordered_map<uint32_t, uint16_t> streams;  ///< By task, where records give none.
  Track track;
  std::optional<Iteration> iteration;  ///< The one that was asked for.
  std::array<Levels, 3> power;         ///< The cores' MHz, their mV and the bus's mV.
  Levels core_clock;                   ///< The MHz by which core times are reckoned.

  // Level 1
  std::pair<Moment, Moment> wanted_records{-HUGE_VAL, HUGE_VAL};
  std::unordered_map<uint64_t, Blocks> blocks;
  std::vector<DeviceTask> cpu_tasks;
  std::vector<Copy> copies;
  std::vector<CacheRecord> l2;
  std::vector<CacheRecord> tlb;
  std::vector<BiuSeries> biu;

  // Levels 3 and 5
  std::vector<DeviceTask> logged;
  std::vector<DeviceTask> vector_logged;
  std::vector<KeyIndex::Entry> subtask_log;
  std::vector<DeviceTask> subtasks;
  std::vector<Scheduled> scheduled;
  std::vector<CounterRecord> counters;
  std::vector<CounterRecord> vector_counters;
  std::vector<Reading> other_readings;

  // Levels 6, 7 and 14
  std::vector<DeviceTask> tasks;  ///< By start.
  std::vector<Collective> collectives;
  std::vector<Collective> kfc_collectives;
  std::vector<SummaryRow> summary;
  std::vector<Statistic> statistics;

  int32_t id() const { return folder.device; }
  uint32_t model() const { return iteration ? iteration->model : kNoId; }
  bool is_graph_mode() const { return model() != kNoId; }
  Moment moment(uint64_t count) const { return folder.clock.device_moment(count); }
  Nanos wall(Moment moment) const { return folder.clock.wall(moment); }

  /// Whether it ends after the collection began, and lies in the iteration that was asked for.
  bool is_wanted(Moment start, Moment end) const;

  /// The ids of a STARS record, which stand at `place`.
  TaskKey key_in(const Record& record, size_t place, int entry_type = 0) const;

  Blocks blocks_of(const DeviceTask& task) const;
  std::string model_name() const;
};

/// Hands out the runs of each operator in order, to records that have no time.
class RunQueue {
 public:
  RunQueue(const Host& host, std::span<const DeviceTask> tasks);

  /// In `tasks`; `kNone` when there is none left.
  int32_t next(TaskKey key);

 private:
  KeyIndex runs_;
  std::vector<uint32_t> taken_;  ///< Under each operator's first run.
};

/// Operators of other kinds never have counters.
bool runs_on_cores(const Host& host, const DeviceTask& task);

}  // namespace opgauge::ascend
