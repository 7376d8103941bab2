#include "worker/protocol.h"

#include <nlohmann/json.hpp>

#include "worker/protocol_json.h"

template <>
struct nlohmann::adl_serializer<opgauge::Seconds> {
  static void to_json(json& value, opgauge::Seconds time) { value = time.count(); }
  static void from_json(const json& value, opgauge::Seconds& time) {
    time = opgauge::Seconds(value.get<double>());
  }
};

namespace opgauge {

using Json = nlohmann::json;

void to_json(Json& json, const TensorSpec& spec) {
  json = {{"name", spec.name},
          {"dtype", info(spec.dtype).name},
          {"shape", spec.shape},
          {"strides", spec.strides}};
}

void from_json(const Json& json, TensorSpec& spec) {
  spec = {json.at("name"), parse_dtype(json.at("dtype").get<std::string>()), json.at("shape"),
          json.at("strides")};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TensorSlot, spec, offset, source, rolls, scales, writable,
                                   alignment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prepare, op, inputs, outputs, attributes, parameters, threads,
                                   memo, timer, sync_each_call, definition, device, pin_memory,
                                   meters_memory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Batch, slide_seed, warmup_calls, timed_calls, cold, for_checking,
                                   withholds, sustained)
NLOHMANN_JSON_SERIALIZE_ENUM(Reply::Outcome, {{Reply::Outcome::kFailed, "failed"},
                                              {Reply::Outcome::kOk, "ok"},
                                              {Reply::Outcome::kUnsupported, "unsupported"},
                                              {Reply::Outcome::kBusy, "busy"},
                                              {Reply::Outcome::kWrong, "wrong"}})
// NOLINTNEXTLINE(misc-const-correctness): in the library's macro.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Reply, outcome, message, memo, data, clock, elapsed,
                                                wall, glance, page_faults, files, memory_bytes,
                                                cpu_time, can_restart)

std::string as_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string encode(const Order& order) {
  if (const auto* batch = std::get_if<Batch>(&order)) return as_line({{"batch", *batch}});
  if (const auto* prepare = std::get_if<Prepare>(&order)) return as_line({{"prepare", *prepare}});
  if (const auto* query = std::get_if<Query>(&order)) return as_line({{"query", query->json}});
  if (std::holds_alternative<Linger>(order)) return as_line({{"linger", true}});
  return as_line({{std::holds_alternative<Inspect>(order) ? "inspect" : "describe", true}});
}

std::string encode(const Reply& reply) { return as_line(reply); }

Order decode_order(std::string_view line) {
  const Json json = Json::parse(line);
  if (json.contains("batch")) return json["batch"].get<Batch>();
  if (json.contains("query")) return Query{json["query"]};
  if (json.contains("describe")) return Describe{};
  if (json.contains("linger")) return Linger{};
  if (json.contains("inspect")) return Inspect{};
  return json.at("prepare").get<Prepare>();
}

Reply decode_reply(std::string_view line) {
  const Json json = Json::parse(line);
  if (!json.contains("outcome")) throw std::invalid_argument("a reply has an outcome");
  return json.get<Reply>();
}

}  // namespace opgauge
