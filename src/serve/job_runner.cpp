#include "serve/job_runner.h"

#include <unistd.h>

#include "app/history.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "base/text.h"
#include "base/wording.h"
#include "report/page/pages.h"

namespace opgauge::serve {
namespace {

using enum Job::State;

constexpr Seconds kPause{0.25};
constexpr Seconds kGrace{5};
constexpr std::string_view kProgress = "progress ";

Command command_for(const Job& job, const JobQueue& queue, const Menu& menu,
                    const std::string& program) {
  Command command{.environment = {{"OPGAUGE_CALLER", std::to_string(getpid())}}};
  std::vector<std::string>& words = command.arguments;
  if (job.command == "analyze") {
    // From the upload's folder, so that the report has its name alone.
    words = {"env",     "-C",        queue.upload_of(job).parent_path(), program, "analyze",
             job.order, "--timeline"};
  } else {
    // It is checked again: this server may offer less than the one that accepted it.
    words = menu.order_for(job.order).words;
    words.insert(words.begin(), {program, "compare", "--continue-on-error", "--no-serve",
                                 "--no-charts", "--no-template"});
  }
  words.insert(words.end(), {"--format=json", "--output=" + queue.result_of(job).string()});
  return command;
}

void show_progress(const std::string& output, const Job& job, JobQueue& queue) {
  const size_t start = ("\n" + output).rfind("\n" + std::string(kProgress));
  const size_t end = output.find('\n', start);
  if (end == std::string::npos) return;
  const std::string line = output.substr(start + kProgress.size(), end - start - kProgress.size());
  const size_t space = line.find(' ');
  queue.set_progress(job.id, parse_number(line.substr(0, space)).value_or(0),
                     line.substr(space + 1));
}

std::string complaint_in(const std::string& output) {
  std::vector<std::string> lines = lines_of(output);
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with(kProgress) || line.starts_with("opgauge: INFO");
  });
  return clipped(join(lines, "\n"), 2000);
}

std::pair<Job::State, std::string> run(const Job& job, const Command& command, JobQueue& queue) {
  const std::filesystem::path result = queue.result_of(job);
  std::filesystem::create_directories(result.parent_path());
  std::filesystem::remove(result);
  ChildProcess child(command, 16 << 10);
  while (!child.wait_for_exit(monotonic_time() + kPause)) {
    show_progress(child.output(), job, queue);
    if (!queue.find(job.id).is_cancelled) continue;
    child.interrupt(kGrace);
    return {kCancelled, ""};
  }
  throw_if_interrupted();
  // A wrong kernel or a tripped gate is an answer too.
  const bool has_answered = child.succeeded() || child.exit_status() == 1;
  if (!has_answered || !std::filesystem::exists(result)) {
    const std::string complaint = complaint_in(child.output());
    return {kFailed, complaint.empty() ? "opgauge " + child.ending() : complaint};
  }
  return {kDone, std::visit([](const auto& one) { return page_of(one).answer(); },
                            read_saved_result(result))};
}

}  // namespace

void run_jobs(JobQueue& queue, const Menu& menu, const std::string& program) {
  while (true) {
    throw_if_interrupted();
    const std::optional<Job> job = queue.start_next(kPause);
    if (!job) continue;
    std::pair<Job::State, std::string> outcome;
    try {
      outcome = run(*job, command_for(*job, queue, menu, program), queue);
    } catch (const std::runtime_error& error) {
      outcome = {kFailed, error.what()};
    }
    queue.finish(job->id, outcome.first, outcome.second);
  }
}

}  // namespace opgauge::serve
