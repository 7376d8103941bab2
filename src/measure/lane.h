#pragma once

#include <deque>
#include <vector>

#include "base/random.h"
#include "measure/checker.h"
#include "measure/clock_watch.h"
#include "measure/statistics.h"
#include "measure/worker.h"
#include "model/compare_request.h"

namespace opgauge {

/// What all the lanes of a race share.
struct Track {
  Device& device;
  Workspace& workspace;
  Checker& checker;
  Prepare problem;
  TimingOptions options;
  bool judges_whole_outputs = false;  ///< Its judge cannot tell single elements.
  Random random{0};
  ClockWatch clocks;
};

struct Usage {
  int64_t memory_bytes = 0;  ///< At most, besides the inputs and outputs.
  double cpus_busy = 0;
};

/// One contender's part in a race: its current worker, its pace and its times. Its methods catch
/// that contender's faults; after one, it is out of the race and they do nothing.
class Lane {
 public:
  Lane(const Contender& contender, Track& track);

  bool is_racing() const { return !fault_ && !retired_; }

  /// It keeps its times but is run no more.
  void retire() { retired_ = true; }

  /// For what only its times show.
  void disqualify(const std::string& reason) { fault_ = Fault(Status::kWrong, reason); }

  /// A worker that can restart is kept from one of these pairs to the next.
  void start_worker();
  void dismiss_worker();

  /// Once, after some calls: only then is it known what they load, and how they run.
  void take_inventory();

  /// The case's first call, checked in full.
  void run_first_call(const Batch& batch);

  /// A batch long enough to time, made `stretch` times longer still.
  Batch plan_batch(uint64_t slide_seed, double stretch) const;

  /// These run a batch and check it.
  void run_warmup(const Batch& batch);
  void run_timed(const Batch& batch);
  void run_audit(const Batch& batch);

  /// Calls it without a break or a check for that long, in a fresh worker. `on_start` is called
  /// once that is warm. Nothing after a fault.
  std::optional<Usage> run_sustained(Seconds duration, const std::function<void()>& on_start);

  /// Has another's worker make some calls, unchecked, and says how many. Throws that one's Fault.
  int64_t rehearse(Worker& worker, Seconds deadline);

  bool is_steady() const;

  /// Ends the case's warm-up, and learns from it how long a fresh worker needs.
  void finish_warmup();

  /// Whether the current worker still needs untimed batches.
  bool is_settling() const;

  /// Ends the current worker's warm-up.
  void open_generation();

  /// Seconds per call, lately.
  double pace() const;

  /// The same, with what its worker does between the timings.
  double cost() const;

  const Contender& contender() const { return contender_; }
  const std::optional<Fault>& fault() const { return fault_; }
  const std::string& note() const { return note_; }
  const Times& times() const { return times_; }
  Seconds first_call() const { return first_call_; }
  int64_t timed_calls() const { return timed_calls_; }
  Seconds time_in_calls() const { return time_in_calls_; }
  Seconds time_in_checks() const { return time_in_checks_; }

 private:
  struct Outcome {
    Seconds calls;
    Seconds checks;
  };

  template <typename Step>
  void attempt(const Step& step);
  Reply execute(const Batch& batch);
  Prepare preparation() const;
  void audit(const Batch& batch);
  Reply inspect();
  void check(Checker::Depth depth, const Reply& reply);
  Outcome execute_and_check(const Batch& batch);
  bool is_due_for_whole_check(Seconds batch_time);

  const Contender& contender_;
  Track& track_;
  std::unique_ptr<Worker> worker_;
  std::optional<Fault> fault_;
  bool retired_ = false;
  bool has_inventory_ = false;
  bool can_restart_ = false;
  bool is_metered_ = false;
  std::string note_;
  std::string memo_;

  std::deque<double> recent_times_;
  std::deque<double> recent_costs_;
  std::deque<double> recent_checks_;

  Record record_;
  std::deque<double> recent_whole_checks_;
  std::vector<int> lots_;  ///< For the coming batches; the one with 0 is checked whole.

  std::vector<double> warmup_times_;  ///< The current worker's,
  std::vector<Seconds> warmup_ages_;  ///< and its age at the end of each.
  bool has_run_ = false;
  Seconds born_{0};
  Seconds settling_time_{0};
  double steady_pace_ = 0;
  bool faults_pages_ = false;         ///< In its last batch,
  bool always_faults_pages_ = false;  ///< and when it was steady.

  Times times_;
  Seconds first_call_{0};
  int64_t timed_calls_ = 0;
  Seconds time_in_calls_{0};
  Seconds time_in_checks_{0};
};

}  // namespace opgauge
