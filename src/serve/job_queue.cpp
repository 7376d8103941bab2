#include "serve/job_queue.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>

#include "app/survey.h"
#include "base/error.h"
#include "base/text.h"
#include "serve/http.h"

namespace opgauge::serve {
namespace {

namespace fs = std::filesystem;
using enum Job::State;

constexpr int64_t kMostFinished = 1000;

const std::vector<std::string> kTables{
    "CREATE TABLE jobs (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, command TEXT, "
    "title TEXT, request TEXT, date TEXT, state TEXT, message TEXT)"};

Descriptor lock_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder / "jobs", error);
  Descriptor lock(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock.is_open())
    throw InputError(
        fmt::format("cannot keep jobs in '{}': {}", folder.string(), std::strerror(errno)));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(
        fmt::format("another server keeps its jobs in '{}'; --state-dir takes another folder",
                    folder.string()));
  }
  return lock;
}

void remove_folder(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder, error);
}

}  // namespace

JobQueue::JobQueue(const fs::path& folder, int64_t most_waiting)
    : folder_(fs::absolute(folder)),
      most_waiting_(most_waiting),
      lock_(lock_folder(folder_)),
      database_(folder_ / "jobs.sqlite", kTables) {
  for (const Database::Row& row : database_.run(
           "SELECT id, command, title, request, date, state, message FROM jobs ORDER BY number")) {
    jobs_.push_back({row[0], row[1], row[2], row[3], row[4],
                     enum_named<Job::State>("state", row[5], Job::kStateNames), row[6]});
  }
  // Uploads that were never accepted.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / "jobs")) {
    const std::string name = entry.path().filename();
    const bool is_ours =
        name.size() == 32 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (is_ours && std::ranges::count(jobs_, name, &Job::id) == 0) remove_folder(entry.path());
  }
}

void JobQueue::require_room() const {
  const std::scoped_lock lock(mutex_);
  check_room();
}

Job JobQueue::add(Job job) {
  const std::scoped_lock lock(mutex_);
  check_room();
  job.date = date_now();
  database_.run("INSERT INTO jobs VALUES (NULL, ?, ?, ?, ?, ?, 'queued', '')",
                {job.id, job.command, job.title, job.order, job.date});
  added_.notify_one();
  return jobs_.emplace_back(std::move(job));
}

Job JobQueue::find(const std::string& id) const {
  const std::scoped_lock lock(mutex_);
  return jobs_[position_of(id)];
}

Job JobQueue::cancel(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  Job& job = jobs_[position_of(id)];
  if (job.is_over()) throw Refusal(409, "that job is over");
  if (job.state == kQueued) {
    close(job, kCancelled, "");
  } else {
    database_.run("UPDATE jobs SET state = 'cancelled' WHERE id = ?", {id});
    job.is_cancelled = true;
  }
  return job;
}

std::vector<Job> JobQueue::all() const {
  const std::scoped_lock lock(mutex_);
  return {jobs_.rbegin(), jobs_.rend()};
}

std::optional<Job> JobQueue::start_next(Seconds patience) {
  std::unique_lock lock(mutex_);
  const auto oldest = [&] { return std::ranges::find(jobs_, kQueued, &Job::state); };
  if (!added_.wait_for(lock, patience, [&] { return oldest() != jobs_.end(); }))
    return std::nullopt;
  Job& job = *oldest();
  job.state = kRunning;  // On disk it stays queued, which is what a restart needs.
  return job;
}

void JobQueue::set_progress(const std::string& id, double progress, const std::string& activity) {
  const std::scoped_lock lock(mutex_);
  Job& job = jobs_[position_of(id)];
  job.progress = progress;
  job.message = activity;
}

void JobQueue::finish(const std::string& id, Job::State state, const std::string& message) {
  const std::scoped_lock lock(mutex_);
  Job& job = jobs_[position_of(id)];
  close(job, job.is_cancelled ? kCancelled : state, message);
  forget_old_jobs();
}

size_t JobQueue::position_of(const std::string& id) const {
  const auto found = std::ranges::find(jobs_, id, &Job::id);
  if (found == jobs_.end()) throw Refusal(404, "there is no such job");
  return found - jobs_.begin();
}

void JobQueue::check_room() const {
  if (std::ranges::count(jobs_, kQueued, &Job::state) < most_waiting_) return;
  throw Refusal(
      429, fmt::format("the queue is full, at its limit of {}; try again later", most_waiting_));
}

void JobQueue::close(Job& job, Job::State state, const std::string& message) {
  database_.run("UPDATE jobs SET state = ?, message = ? WHERE id = ?",
                {std::string(Job::kStateNames[static_cast<size_t>(state)]), message, job.id});
  job.state = state;
  job.message = message;
  remove_folder(folder_of(job.id) / "in");
}

void JobQueue::forget_old_jobs() {
  while (std::ranges::count_if(jobs_, &Job::is_over) > kMostFinished) {
    const auto oldest = std::ranges::find_if(jobs_, &Job::is_over);
    database_.run("DELETE FROM jobs WHERE id = ?", {oldest->id});
    remove_folder(folder_of(oldest->id));
    jobs_.erase(oldest);
  }
}

}  // namespace opgauge::serve
