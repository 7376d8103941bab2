#pragma once

#include "app/compare.h"
#include "app/lineup.h"
#include "app/retrier.h"
#include "app/roofline.h"
#include "base/turns.h"
#include "device/cpu_device.h"
#include "device/topology.h"
#include "measure/race.h"

namespace opgauge {

/// What every comparison or tuning sets up for a request: the machine, Python, the cases and who
/// races in them. The constructor throws InputError for a request that cannot be run.
class Workbench {
 public:
  /// `on_files` is told of the files that results depend on, but not before this returns.
  Workbench(const CompareRequest& request, const CompareObserver& observer, FileSink on_files);

  CompareResult& result() { return result_; }
  const std::vector<Case>& cases() const { return plan_.cases; }
  Device& device() { return device_; }
  Python& python() { return python_; }
  const Discovery& discovery() const { return discovery_; }
  Retrier retrier() const { return {request_.retries, observer_.log}; }
  Loader loader() { return {request_, placement_, python_, on_files_}; }

  /// A run that times nothing never needs the device to itself.
  Turn take_turn(Turn::Use use) const;

  /// These take their turns themselves. `exam_for` opens the device if need be.
  void open();
  Exam exam_for(const Case& one, std::vector<std::string>& warnings);
  std::vector<Contender> contenders_for(const Case& one, const Exam& exam);
  CaseResult race(const Exam& exam, std::vector<Contender> contenders,
                  const RaceSettings& settings);

  /// The exam must outlast them.
  RaceSettings settings_for(const Exam& exam);

 private:
  const CompareRequest& request_;
  const CompareObserver& observer_;
  FileSink on_files_;
  CpuDevice device_;
  Topology topology_;
  CompareResult result_;
  Placement placement_;
  Python python_;
  Discovery discovery_;
  Plan plan_;
  Lineup lineup_;
  RooflineProbe probe_;
  std::optional<Metering> metering_;
};

}  // namespace opgauge
