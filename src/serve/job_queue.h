#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "base/clock.h"
#include "base/descriptor.h"
#include "store/database.h"

namespace opgauge::serve {

struct Job {
  enum class State : uint8_t { kQueued, kRunning, kDone, kFailed, kCancelled };
  static constexpr std::array<std::string_view, 5> kStateNames{"queued", "running", "done",
                                                               "failed", "cancelled"};

  std::string id;
  std::string command;  ///< "compare" or "analyze".
  std::string title;
  std::string order;  ///< The request's JSON, or the name of the uploaded file.
  std::string date;
  State state = State::kQueued;
  std::string message;  ///< What it is doing; then its answer, or why it failed.
  double progress = 0;
  bool is_cancelled = false;

  bool is_over() const { return state > State::kRunning; }
};

/// The jobs, for any thread. Each change but one of progress is on disk before it is seen.
class JobQueue {
 public:
  /// What was running when the last server ended is queued again. Throws InputError.
  JobQueue(const std::filesystem::path& folder, int64_t most_waiting);

  std::filesystem::path folder_of(const std::string& id) const { return folder_ / "jobs" / id; }
  std::filesystem::path upload_of(const Job& job) const {
    return folder_of(job.id) / "in" / job.order;
  }
  std::filesystem::path result_of(const Job& job) const {
    return folder_of(job.id) / "result.json";
  }

  // These throw a Refusal.
  void require_room() const;
  Job add(Job job);
  Job find(const std::string& id) const;
  Job cancel(const std::string& id);

  /// The latest first.
  std::vector<Job> all() const;

  /// The oldest that waits, which is then running; nothing if none comes in that time.
  std::optional<Job> start_next(Seconds patience);

  void set_progress(const std::string& id, double progress, const std::string& activity);
  void finish(const std::string& id, Job::State state, const std::string& message);

 private:
  size_t position_of(const std::string& id) const;
  void check_room() const;
  void close(Job& job, Job::State state, const std::string& message);
  void forget_old_jobs();

  std::filesystem::path folder_;
  int64_t most_waiting_;
  Descriptor lock_;
  Database database_;
  std::deque<Job> jobs_;
  mutable std::mutex mutex_;
  std::condition_variable added_;
};

}  // namespace opgauge::serve
