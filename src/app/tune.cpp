#include "app/tune.h"

#include "app/tune_session.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "measure/oracle.h"

namespace opgauge {
namespace {

bool names_a_problem(const CompareRequest& problem) {
  return !problem.operators.empty() || !problem.suites.empty() ||
         !problem.definition.reference.empty();
}

void validate(const TuneRequest& request) {
  const CompareRequest& problem = request.problem;
  const bool has_command = !request.command.empty();
  if (problem.implementations.size() > 1) {
    throw InputError("--impl: tune takes one implementation; compare races several");
  }
  if (has_command && !problem.implementations.empty()) {
    throw InputError("give --impl or a command, not both");
  }
  if (!has_command && !request.time_pattern.empty()) {
    throw InputError("--time-pattern needs a command, after --");
  }
  if (!request.replay.empty() &&
      (has_command || names_a_problem(problem) || !problem.shapes.empty() ||
       !problem.implementations.empty() || request.one_kernel)) {
    throw InputError("--replay runs nothing, so it takes no operator, size or implementation");
  }
}

void dispatch(TuneSession& session) {
  const TuneRequest& request = session.request();
  if (!request.replay.empty()) return tune_replay(session);
  if (!request.command.empty()) return tune_command(session);
  if (names_a_problem(request.problem)) return tune_kernel(session);
  const std::optional<tune::SpaceFile>& file = session.space_file();
  if (!file || !request.problem.implementations.empty()) {
    throw InputError("name an operator, a command after --, or --replay FILE");
  }
  session.add_run(file->space, "", request.space, {});
}

}  // namespace

TuneResult run_tuning(const TuneRequest& request, const TuneObserver& observer) {
  validate(request);
  TuneSession session(request, observer);
  try {
    dispatch(session);
  } catch (const Interrupted&) {
    session.result().interrupted = true;
  } catch (const ReferenceFailure& failure) {
    session.result().error = failure.what();
  }
  return std::move(session.result());
}

}  // namespace opgauge
