#include "app/jury.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/interrupt.h"
#include "measure/oracle.h"

namespace opgauge {
namespace {

/// Each keeps its tensors and two processes for the whole run.
constexpr size_t kMostCases = 32;

void require_one_problem(const std::vector<Case>& cases) {
  if (cases.size() > kMostCases) {
    throw InputError(
        fmt::format("--candidates takes at most {} cases, not {}", kMostCases, cases.size()));
  }
  if (std::ranges::adjacent_find(cases, std::not_equal_to(), &Case::op) != cases.end()) {
    throw InputError("--candidates takes one operator");
  }
}

std::string title_of(const Case& one, const Exam& exam) {
  const Signature& signature = exam.signature;
  return CaseResult{.op = signature.op,
                    .shape = signature.shape,
                    .dtype = std::string(info(signature.dtype).name),
                    .pass = one.pass}
      .title();
}

}  // namespace

Jury::Jury(Workbench& bench, const CompareRequest& request)
    : bench_(bench),
      request_(request),
      memory_bytes_(
          request.candidates.memory_bytes.value_or(bench.device().available_memory() / 2)) {
  const std::vector<Case>& cases = bench.cases();
  require_one_problem(cases);
  for (const Case& one : cases) {
    Stage& stage = stages_.emplace_back(one, bench.exam_for(one, bench.result().warnings));
    stage.exam.keepable_bytes = bench.device().available_memory() / 8 / std::ssize(cases);
    stage.settings = bench.settings_for(stage.exam);
    Screening& screening =
        stage.screening.emplace(bench.device(), stage.exam, stage.settings, cases.size());
    if (!request.timing.check_only) choose_baselines(stage, screening);
  }
}

/// All that the user names, or else the first of the usual ones that can run the case.
void Jury::choose_baselines(Stage& stage, Screening& screening) {
  const std::vector<Contender> offered = bench_.contenders_for(stage.one, stage.exam);
  const bool are_named = !request_.implementations.empty();
  const Turn turn = bench_.take_turn(Turn::Use::kTiming);
  std::string reasons;
  for (const Contender& one : offered) {
    const std::optional<Fault> fault = screening.set_pacer(one).fault;
    if (!fault) {
      stage.baselines = are_named ? offered : std::vector{one};
      return;
    }
    reasons += fmt::format("\n  {} ({}): {}", one.label, name_of(fault->status()), fault->what());
    if (are_named) break;
  }
  throw InputError(
      fmt::format("{}: the candidates need a baseline that works; name one with --impl{}",
                  title_of(stage.one, stage.exam), reasons));
}

Entry Jury::load(const std::string& file, Seconds allowed) const {
  const Seconds start = monotonic_time();
  Entry entry{.candidate = {.file = file}};
  Loader loader = bench_.loader();
  loader.on_files = [files = entry.files](const std::vector<std::string>& more) {
    files->insert(more.begin(), more.end());
  };
  loader.allowance = std::make_shared<Allowance>(Allowance{memory_bytes_, allowed});
  for (const Stage& stage : stages_) {
    const std::string& reference = stage.one.reference;
    if (entry.contenders.contains(reference)) continue;
    entry.contenders[reference] =
        loader.load({entry.candidate.name(), file}, {.reference = reference}).contender;
  }
  entry.candidate.took = monotonic_time() - start;
  return entry;
}

void Jury::judge(Entry& entry) {
  Candidate& candidate = entry.candidate;
  for (Stage& stage : stages_) {
    if (!stage.screening) continue;
    const Turn turn = bench_.take_turn(Turn::Use::kTiming);
    const Seconds start = monotonic_time();
    const Screening::Outcome outcome =
        try_out(stage, *stage.screening, entry.contenders.at(stage.one.reference));
    candidate.took += monotonic_time() - start;
    const std::string title = title_of(stage.one, stage.exam);
    if (outcome.fault) {
      candidate.fail(outcome.fault->status(), outcome.fault->what(), title);
      entry.was_busy = outcome.fault->is_busy();
      return;
    }
    if (!outcome.note.empty()) candidate.message = outcome.note;
    if (!request_.timing.check_only) {
      candidate.scores.push_back(
          {title, outcome.time, stage.screening->pacer_time() / outcome.time});
    }
  }
}

/// A baseline's worker may die for a candidate's fault, as when memory runs out.
Screening::Outcome Jury::try_out(const Stage& stage, Screening& screening,
                                 const Contender& contender) {
  Retrier retrier = bench_.retrier();
  for (int restarts = 0;;) {
    Screening::Outcome outcome = screening.try_out(contender);
    if (!stage.baselines.empty() && !screening.has_pacer()) {
      const Contender& baseline = stage.baselines.front();
      const std::optional<Fault> fault = screening.set_pacer(baseline).fault;
      if (fault || ++restarts > 2) {
        throw ReferenceFailure(fmt::format("the baseline {} failed beside {}{}{}", baseline.label,
                                           contender.label, fault ? ": " : "",
                                           fault ? fault->what() : ""));
      }
    } else if (!retrier.goes_on_after(outcome.fault, contender.label)) {
      return outcome;
    }
  }
}

void Jury::adjourn() {
  for (Stage& stage : stages_) {
    stage.screening.reset();
    stage.exam.keepable_bytes = 0;
  }
}

CaseResult Jury::race(size_t case_index, const std::vector<Entry>& entries) {
  Stage& stage = stages_.at(case_index);
  std::vector<Contender> contenders = stage.baselines;
  for (const Entry& entry : entries) {
    Contender finalist = entry.contenders.at(stage.one.reference);
    if (std::ranges::count(contenders, finalist.label, &Contender::label) > 0)
      finalist.label += " (candidate)";
    contenders.push_back(std::move(finalist));
  }
  stage.settings.ranks = true;
  return bench_.race(stage.exam, contenders, stage.settings);
}

std::vector<std::string> Jury::baselines() const {
  std::vector<std::string> labels;
  for (const Stage& stage : stages_) {
    if (!stage.baselines.empty() && std::ranges::count(labels, stage.baselines.front().label) == 0)
      labels.push_back(stage.baselines.front().label);
  }
  return labels;
}

}  // namespace opgauge
