#include "worker/protocol.h"

#include <nlohmann/json.hpp>

namespace opgauge {

using Json = nlohmann::json;

// The library finds these by their argument's namespace.
// NOLINTBEGIN(misc-use-anonymous-namespace)
static void to_json(Json& json, const TensorSlot& slot) {
  json = {{"name", slot.spec.name},
          {"dtype", info(slot.spec.dtype).name},
          {"shape", slot.spec.shape},
          {"strides", slot.spec.strides},
          {"offset", slot.offset}};
}

static void from_json(const Json& json, TensorSlot& slot) {
  slot = {{json.at("name"), parse_dtype(json.at("dtype").get<std::string>()), json.at("shape"),
           json.at("strides")},
          json.at("offset")};
}
// NOLINTEND(misc-use-anonymous-namespace)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prepare, op, inputs, outputs, attributes, parameters, threads,
                                   memo)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Batch, slide_seed, warmup_calls, timed_calls, cold)
NLOHMANN_JSON_SERIALIZE_ENUM(Reply::Outcome, {{Reply::Outcome::kFailed, "failed"},
                                              {Reply::Outcome::kOk, "ok"},
                                              {Reply::Outcome::kUnsupported, "unsupported"}})

namespace {

std::string as_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string encode(const Order& order) {
  if (const auto* batch = std::get_if<Batch>(&order)) return as_line({{"batch", *batch}});
  if (const auto* prepare = std::get_if<Prepare>(&order)) return as_line({{"prepare", *prepare}});
  return as_line({{"describe", true}});
}

std::string encode(const Reply& reply) {
  return as_line({{"outcome", reply.outcome},
                  {"message", reply.message},
                  {"memo", reply.memo},
                  {"elapsed_s", reply.elapsed.count()}});
}

Order decode_order(std::string_view line) {
  const Json json = Json::parse(line);
  if (json.contains("batch")) return json["batch"].get<Batch>();
  if (json.contains("describe")) return Describe{};
  return json.at("prepare").get<Prepare>();
}

Reply decode_reply(std::string_view line) {
  const Json json = Json::parse(line);
  return {json.at("outcome"), json.at("message"), json.at("memo"),
          Seconds(json.at("elapsed_s").get<double>())};
}

}  // namespace opgauge
