#include "cluster/job_array.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/draft.h"
#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/wording.h"
#include "cluster/slurm.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

using Commands = std::vector<std::vector<std::string>>;

constexpr int kMostSubmissions = 3;
constexpr const char* kFinished = "finished";

/// A shared file system may show a new file late.
constexpr Seconds kGrace{5};
constexpr Seconds kLongestSilence{600};
constexpr Seconds kLongWait{60};

/// A task's output gets its name only when it is whole. Exit status 1 with an output is a result
/// with a fault; one that is killed leaves nothing, and so counts as lost.
std::string script_for(const fs::path& stem, const Commands& commands) {
  std::string cases;
  for (size_t i = 0; i < commands.size(); ++i) {
    cases += fmt::format("  {}) set --", i + 1);
    for (const std::string& word : commands[i]) cases.append(" ").append(shell_word(word));
    cases += " ;;\n";
  }
  return fmt::format(R"(#!/bin/sh
case $SLURM_ARRAY_TASK_ID in
{}esac
unset OPGAUGE_CALLER
stem={}-$SLURM_ARRAY_TASK_ID
draft=$stem.$SLURM_JOB_ID.draft
status=2
if cd {}; then
  "$@" >"$draft"
  status=$?
fi
if [ "$status" -le 1 ] && [ -s "$draft" ]; then exec mv -f "$draft" "$stem.json"; fi
rm -f "$draft"
if [ "$status" -lt 128 ]; then : >"$stem.failed"; fi
exit "$status"
)",
                     cases, shell_word(stem.string()), shell_word(fs::current_path().string()));
}

/// One job array, from its first submission until every task has its file.
class Stage {
 public:
  Stage(std::string job_name, fs::path stem, const SlurmOptions& options, const Log& log,
        const ClusterRun::Progress& progress)
      : job_name_(std::move(job_name)),
        stem_(std::move(stem)),
        options_(options),
        log_(log),
        progress_(progress) {}

  std::vector<fs::path> run(const Commands& commands) {
    std::vector<fs::path> files;
    std::error_code error;
    for (int64_t task = 1; task <= std::ssize(commands); ++task) {
      files.push_back(file_of(task, "json"));
      fs::remove(file_of(task, "failed"), error);
      open_[task] = {};
    }
    count_ = std::ssize(commands);
    write_file(script(), script_for(stem_, commands));
    collect();
    if (const int64_t done = count_ - std::ssize(open_); done > 0) {
      log_(LogLevel::kWarning,
           fmt::format("resuming with {} of {} from {}", done, count_text(count_, "shard"),
                       stem_.parent_path().string()));
    }
    // A controller is shared by many, so a long run asks it ever more rarely.
    for (Seconds pause{0.2}; !open_.empty(); pause = std::min(1.1 * pause, Seconds(30))) {
      look_at_queue();
      for (const Seconds until = monotonic_time() + pause;
           !open_.empty() && monotonic_time() < until;) {
        sleep_for(std::min(pause, Seconds(0.5)));
        collect();
      }
    }
    return files;
  }

  /// Whether any may be in the queue.
  bool has_jobs() const { return has_jobs_; }

 private:
  struct Task {
    int submissions = 0;
    std::optional<Seconds> last_seen;
  };

  fs::path script() const { return stem_.string() + ".sh"; }
  fs::path file_of(int64_t task, std::string_view ending) const {
    return fmt::format("{}-{}.{}", stem_.string(), task, ending);
  }

  std::string last_words(int64_t task) const {
    constexpr size_t kMostLines = 12;
    const std::vector<std::string> lines = lines_of(read_file(file_of(task, "log")).value_or(""));
    const auto last = std::span(lines).last(std::min(lines.size(), kMostLines));
    return last.empty() ? "It left no log; do the nodes share that folder?"
                        : join({last.begin(), last.end()}, "\n");
  }

  /// Listing the folder, unlike asking for one name, makes NFS look again.
  void collect() {
    std::set<fs::path> present;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(stem_.parent_path(), error))
      present.insert(entry.path());
    std::erase_if(open_,
                  [&](const auto& one) { return present.contains(file_of(one.first, "json")); });
    for (const auto& [task, state] : open_) {
      if (!present.contains(file_of(task, "failed"))) continue;
      throw InputError(fmt::format("shard {} of {} failed; {} ends:\n{}", task, count_,
                                   file_of(task, "log").string(), last_words(task)));
    }
  }

  void look_at_queue() {
    std::string complaint;
    const auto live = slurm::live_tasks(job_name_, complaint);
    const Seconds now = monotonic_time();
    if (!live) {
      if (last_answer_ && now - *last_answer_ < kLongestSilence) return;
      throw InputError("--slurm: " + complaint);
    }
    last_answer_ = now;
    has_jobs_ |= !live->empty();
    collect();
    std::set<int64_t> wanted;
    for (auto& [task, state] : open_) {
      if (live->contains(task)) state.last_seen = now;
      if (state.last_seen && now - *state.last_seen < kGrace) continue;
      if (state.last_seen) note_loss(task, state);
      state = {state.submissions + 1, now};
      wanted.insert(task);
    }
    has_jobs_ |= !wanted.empty();
    if (!wanted.empty()) slurm::submit(job_name_, script(), wanted, options_.sbatch);
    show(*live, now);
  }

  void note_loss(int64_t task, const Task& state) const {
    if (state.submissions >= kMostSubmissions) {
      throw InputError(fmt::format("shard {} of {} was lost {} times; {} ends:\n{}", task, count_,
                                   state.submissions, file_of(task, "log").string(),
                                   last_words(task)));
    }
    log_(LogLevel::kWarning,
         fmt::format("shard {} of {} was lost, and is submitted again", task, count_));
  }

  void show(const std::map<int64_t, std::string>& live, Seconds now) {
    const auto running = std::ranges::count(live, "", [](const auto& one) { return one.second; });
    const int64_t done = count_ - std::ssize(open_);
    std::string news =
        fmt::format("Slurm: {} of {} done, {} running", done, count_text(count_, "shard"), running);
    if (running > 0 || live.empty()) {
      last_running_ = now;
    } else {
      news += fmt::format(", waiting for {}", live.begin()->second);
      if (now - last_running_ > kLongWait && !std::exchange(has_told_wait_, true))
        log_(LogLevel::kWarning, news);
    }
    progress_(news, static_cast<double>(done) / static_cast<double>(count_));
  }

  std::string job_name_;
  fs::path stem_;
  const SlurmOptions& options_;
  const Log& log_;
  const ClusterRun::Progress& progress_;
  int64_t count_ = 0;
  std::map<int64_t, Task> open_;
  std::optional<Seconds> last_answer_;
  Seconds last_running_ = monotonic_time();
  bool has_told_wait_ = false;
  bool has_jobs_ = false;
};

}  // namespace

ClusterRun::ClusterRun(const SlurmOptions& options, const std::string& identity, Log log,
                       Progress progress)
    : options_(options),
      id_(digest_of(identity).substr(0, 12)),
      folder_(fs::absolute(options.folder.empty() ? "opgauge-shards" : options.folder) / id_),
      log_(std::move(log)),
      progress_(std::move(progress)) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) refuse_write(folder_, error.value());
  lock_ = Descriptor(open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock_.is_open()) refuse_write(folder_, errno);
  // Some shared file systems have no locks, and then nothing guards it.
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError(
        fmt::format("another opgauge process is making this run, in {}", folder_.string()));
  if (!fs::exists(folder_ / kFinished, error)) return;
  for (const auto& entry : fs::directory_iterator(folder_, error)) {
    const fs::path name = entry.path().filename();
    if (name != "lock" && name != kFinished) fs::remove(entry.path(), error);
  }
  fs::remove(folder_ / kFinished, error);
}

std::vector<fs::path> ClusterRun::run(const std::string& stage, const Commands& commands) {
  const std::string name = fmt::format("opgauge-{}-{}", id_, stage);
  Stage array(name, folder_ / stage, options_, log_, progress_);
  try {
    return array.run(commands);
  } catch (const std::exception&) {
    if (!array.has_jobs()) throw;
    if (!slurm::cancel(name)) {
      log_(LogLevel::kWarning, "its jobs may still run; end them with scancel --name=" + name);
    } else if (interrupt_signal() != 0) {
      log_(LogLevel::kWarning, "the jobs are cancelled; the same command resumes");
    }
    throw;
  }
}

void ClusterRun::finish() const { write_file(folder_ / kFinished, ""); }

}  // namespace opgauge
