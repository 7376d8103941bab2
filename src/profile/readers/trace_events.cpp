#include "profile/readers/trace_events.h"

#include <simdjson.h>

#include <cstring>

#include "base/byte_stream.h"
#include "base/text.h"

namespace opgauge {
namespace {

namespace json = simdjson::ondemand;

static_assert(ByteStream::kPadding >= simdjson::SIMDJSON_PADDING);

/// A scalar as it was written: a double would lose a time stamp's last digits.
[[gnu::always_inline]] inline std::string_view token_of(json::value value, bool has_escapes) {
  std::string_view token = value.raw_json_token();
  while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ') token.remove_suffix(1);
  if (token.starts_with('[')) return json::array(value.get_array()).raw_json().value();
  if (!token.starts_with('"')) return token;
  if (has_escapes && token.find('\\') != std::string_view::npos) return value.get_string().value();
  return token.substr(1, token.size() - 2);
}

/// `key` points into the file, so its closing quote is there too.
template <size_t kSize>
bool is(const char* key, const char (&name)[kSize]) {
  return std::memcmp(key, name, kSize - 1) == 0 && key[kSize - 1] == '"';
}

std::string_view* own_member(TraceEvent& event, const char* key) {
  switch (key[0]) {
    case 'p':
      return is(key, "ph") ? &event.phase : is(key, "pid") ? &event.process : nullptr;
    case 't':
      return is(key, "ts") ? &event.start : is(key, "tid") ? &event.thread : nullptr;
    case 'c':
      return is(key, "cat") ? &event.category : nullptr;
    case 'n':
      return is(key, "name") ? &event.name : nullptr;
    default:
      return is(key, "dur") ? &event.duration : nullptr;
  }
}

std::string_view* argument(TraceEvent& event, const char* key) {
  if (is(key, "External id") || is(key, "cbid")) return nullptr;  // The commonest.
  if (is(key, "correlation")) return &event.correlation;
  if (is(key, "Input Dims") || is(key, "Input dims")) return &event.shapes;
  if (is(key, "Input type")) return &event.types;
  if (is(key, "Input Strides")) return &event.strides;
  if (is(key, "Concrete Inputs")) return &event.arguments;
  if (is(key, "device")) return &event.device;
  if (is(key, "stream")) return &event.stream;
  if (is(key, "bytes")) return &event.bytes;
  if (is(key, "grid")) return &event.grid;
  if (is(key, "block")) return &event.block;
  if (is(key, "registers per thread")) return &event.registers;
  if (is(key, "shared memory")) return &event.shared_bytes;
  if (is(key, "est. achieved occupancy %")) return &event.occupancy;
  if (is(key, "In msg nelems")) return &event.message_size;
  if (is(key, "dtype")) return &event.message_type;
  return is(key, "Process Group Ranks") ? &event.group : nullptr;
}

/// Whether it has a length.
bool read_event(json::object object, TraceEvent& event, bool has_escapes) {
  for (json::field field : object) {
    const char* key = field.key().raw();
    if (std::string_view* member = own_member(event, key)) {
      *member = token_of(field.value(), has_escapes);
      // Arrows are a third of all events.
      if (member == &event.phase && (*member == "f" || *member == "s")) return false;
    } else if (is(key, "args") && field.value().type() == json::json_type::object) {
      for (json::field inner : field.value().get_object()) {
        if (std::string_view* value = argument(event, inner.key().raw())) {
          *value = token_of(inner.value(), has_escapes);
        }
      }
    }
  }
  return event.phase == "X" || event.phase == "B";
}

void read_chip(json::object object, Profile& profile) {
  static const std::map<std::string_view, std::string> kProperties{
      {"numSms", "sm_count"},
      {"maxThreadsPerMultiprocessor", "threads_per_sm"},
      {"regsPerMultiprocessor", "registers_per_sm"},
      {"sharedMemPerMultiprocessor", "shared_bytes_per_sm"}};
  auto id = static_cast<int32_t>(profile.chips.size());
  Chip chip;
  for (json::field field : object) {
    const std::string_view key = field.unescaped_key();
    const std::string_view text = token_of(field.value(), true);
    if (key == "name") chip.name = text;
    const auto number = parse_number(text);
    if (!number || *number < 0) continue;
    if (key == "id") id = static_cast<int32_t>(std::min<double>(*number, INT32_MAX));
    if (const auto property = kProperties.find(key); property != kProperties.end()) {
      chip.properties[property->second] = *number;
    }
  }
  profile.chips[id] = std::move(chip);
}

}  // namespace

struct TraceParser::State {
  json::parser parser;
  TraceEvent blank;  ///< Copying it is faster than the string instruction that would clear one.

  json::document open(std::string_view text) {
    return parser.iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING)
        .value();
  }
};

TraceParser::TraceParser() : state_(std::make_unique<State>()) {}
TraceParser::~TraceParser() = default;

bool TraceParser::parse_events(std::string_view list) {
  events_.clear();
  const bool has_escapes = list.find('\\') != std::string_view::npos;
  try {
    json::document document = state_->open(list);
    for (const json::object object : document.get_array()) {
      events_.push_back(state_->blank);
      if (!read_event(object, events_.back(), has_escapes)) events_.pop_back();
    }
    // If the list ended early, the text ran on into the trace's other members.
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  } catch (const simdjson::simdjson_error&) {
    return false;
  }
}

void TraceParser::parse_member(std::string_view key, std::string_view value, Profile& profile) {
  const bool is_chips = key == "deviceProperties" || key == "computeProperties";
  if (!is_chips && key != "distributedInfo") return;
  try {
    json::document document = state_->open(value);
    if (is_chips) {
      for (const json::object chip : document.get_array()) read_chip(chip, profile);
    } else if (int64_t rank = 0; document["rank"].get(rank) == simdjson::SUCCESS && rank >= 0) {
      profile.rank = rank;
    }
  } catch (const simdjson::simdjson_error& error) {
    profile.skip(key, error.what());
  }
}

}  // namespace opgauge
