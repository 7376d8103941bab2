#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace opgauge {

/// The parts of a trace's event that are read, as text. Lists are still JSON.
struct TraceEvent {
  std::string_view phase, category, name, process, thread, start, duration;
  std::string_view device, stream, correlation, bytes;
  std::string_view grid, block, registers, shared_bytes, occupancy;
  std::string_view shapes, strides, types, arguments;
  std::string_view message_size, message_type, group;
};

/// simdjson, kept out of other files for its size. Texts need ByteStream's padding after them.
class TraceParser {
 public:
  TraceParser();
  TraceParser(const TraceParser&) = delete;
  TraceParser& operator=(const TraceParser&) = delete;
  ~TraceParser();

  /// Parses a list of events, and keeps those that have a length. False if it is not valid JSON.
  bool parse_events(std::string_view list);

  /// They last until the next call.
  std::span<const TraceEvent> events() const { return events_; }

  /// Reads what it can of one of the trace's other members.
  void parse_member(std::string_view key, std::string_view value, Profile& profile);

 private:
  struct State;

  std::unique_ptr<State> state_;
  std::vector<TraceEvent> events_;
};

}  // namespace opgauge
