#include "measure/oracle.h"

#include <fmt/core.h>

#include <cstdlib>

#include "measure/poison.h"
#include "worker/protocol_json.h"

namespace opgauge {

using Json = nlohmann::json;

Oracle::Oracle(const Exam& exam, const Workspace& workspace, const Prepare& problem,
               Seconds timeout)
    : exam_(exam), workspace_(workspace), limit_(oracle_limit(timeout)) {
  ask(problem);
}

void Oracle::draw(int64_t number) { ask(Query{as_line({{"draw", number}})}); }

std::optional<Discrepancy> Oracle::examine(const Evidence& evidence) {
  std::vector<int64_t> offsets;
  for (const void* input : evidence.inputs) {
    offsets.push_back(static_cast<const std::byte*>(input) - workspace_.memory().bytes().data());
  }
  Json question{{"offsets", offsets},
                {"stamp", evidence.stamp},
                {"is_trial", evidence.is_trial},
                {"keepable_bytes", exam_.keepable_bytes}};
  if (exam_.tolerance.relative) question["rtol"] = *exam_.tolerance.relative;
  if (exam_.tolerance.absolute) question["atol"] = *exam_.tolerance.absolute;
  const Json found = Json::parse(ask(Query{as_line({{"examine", question}})}).data);
  if (found.is_null()) return std::nullopt;
  // As text, since JSON has no infinity.
  const auto number = [&](const char* key) {
    return std::strtod(found.at(key).get<std::string>().c_str(), nullptr);
  };
  return Discrepancy{found.at("kind"),       found.at("output"),
                     found.at("index"),      {number("value"), number("tolerance")},
                     found.at("count"),      number("relative_error"),
                     number("allowed_error")};
}

std::optional<Discrepancy> Oracle::sample(const Evidence& evidence) {
  for (size_t output = 0; output < workspace_.outputs().size(); ++output) {
    const TensorSpec& spec = workspace_.outputs()[output].spec;
    const void* data = workspace_.output_data(output);
    // Any integer may be right, so only their last is held against an implementation.
    const bool suspect = is_integer(spec.dtype) ? is_poison(spec, data, spec.elements() - 1)
                                                : find_suspect(spec, data, [&](int64_t i) {
                                                    return is_poison(spec, data, i);
                                                  }).has_value();
    if (suspect) return examine(evidence);
  }
  return std::nullopt;
}

Reply Oracle::ask(const Order& order) {
  try {
    if (!worker_) worker_ = exam_.start_oracle(workspace_.memory());
    return require_ok(worker_->ask(order, limit_));
  } catch (const Fault& fault) {
    throw ReferenceFailure(fmt::format("{} {}: the reference {}", exam_.signature.op,
                                       exam_.signature.shape, fault.what()));
  }
}

}  // namespace opgauge
