#include "app/tune.h"

#include "app/profile_cases.h"
#include "app/tune_session.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "measure/oracle.h"

namespace opgauge {
namespace {

bool is_native(const CompareRequest& problem) {
  return problem.implementations.empty() || lowercase(problem.implementations[0].what) == "native";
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
      (has_command || problem.names_a_problem() || !problem.shapes.empty() ||
       !problem.implementations.empty() || request.one_kernel)) {
    throw InputError("--replay runs nothing, so it takes no operator, size or implementation");
  }
  if (!request.replay.empty() && (problem.shard || !request.resume.empty())) {
    throw InputError("--replay runs nothing, so it takes no --shard, --slurm or --resume");
  }
  if (request.finals_only && (request.resume.empty() || problem.shard)) {
    throw InputError("--finals-only needs --resume, and takes no --shard");
  }
  if (request.round.count > 1 && !problem.shard) throw InputError("--round needs --shard");
  if (!problem.from.is_given()) return;
  if (has_command) throw InputError("--from is for kernels; give a command its --shape");
  if (!is_native(problem) && problem.operators.size() != 1) {
    throw InputError("name the operator of --impl, as in: opgauge tune matmul --from PROFILE");
  }
}

void dispatch(TuneSession& session) {
  const TuneRequest& request = session.request();
  if (!request.replay.empty()) return tune_replay(session);
  if (!request.command.empty()) return tune_command(session);
  if (request.problem.names_a_problem()) return tune_kernel(session);
  const std::optional<tune::SpaceFile>& file = session.space_file();
  if (!file || !request.problem.implementations.empty()) {
    throw InputError("name an operator, a command after --, or --replay FILE");
  }
  session.add_run(file->space, "", request.space, {});
}

}  // namespace

TuneResult run_tuning(TuneRequest request, const TuneObserver& observer) {
  validate(request);
  request.problem.from.is_for_native = is_native(request.problem);
  request.problem = with_profile(std::move(request.problem), observer.log);
  TuneSession session(request, observer);
  try {
    dispatch(session);
  } catch (const Interrupted&) {
    session.result().interrupted = true;
  } catch (const ReferenceFailure& failure) {
    session.result().error = failure.what();
  }
  return session.finish();
}

}  // namespace opgauge
