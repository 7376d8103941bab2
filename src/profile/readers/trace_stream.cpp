#include "profile/readers/trace_stream.h"

#include <fmt/core.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "profile/readers/json_text.h"

namespace opgauge {
namespace {

constexpr size_t kPiece = 128 << 10;
constexpr size_t kLongestValue = 64 << 20;

class TraceStream {
 public:
  TraceStream(ByteStream& stream, Profile& profile, const EventReader& read)
      : stream_(stream), profile_(profile), read_(read) {}

  void read() {
    if (take('[')) return read_events();
    take('{');
    while (!is_cut_short_ && !take('}')) {
      const size_t length = peek() == '"' ? length_of_value() : kNotFound;
      if (length == kNotFound) return give_up();
      const std::string key(stream_.window().substr(1, length - 2));
      advance(length);
      if (!take(':')) return give_up();
      if (key == "traceEvents" && take('[')) {
        read_events();
      } else if (!read_member(key)) {
        return give_up();
      }
      take(',');
    }
    if (!is_cut_short_ && peek() != '\0') give_up();
  }

 private:
  std::string place() const { return fmt::format("line {}, byte {}", line_, stream_.offset() + 1); }

  void advance(size_t count) {
    line_ += count_lines(stream_.window().substr(0, count));
    stream_.consume(count);
  }

  /// The next character that is not white space, or 0 at the end.
  char peek() {
    do {
      advance(skip_space(stream_.window(), 0));
    } while (stream_.window().empty() && stream_.extend());
    return stream_.window().empty() ? '\0' : stream_.window()[0];
  }

  bool take(char c) {
    if (peek() != c) return false;
    advance(1);
    return true;
  }

  bool extend() {
    if (stream_.window().size() > kLongestValue) {
      throw InputError(
          fmt::format("{}: a value is longer than {}", place(), format_bytes(kLongestValue)));
    }
    return stream_.extend();
  }

  size_t length_of_value(std::string_view sibling_key = {}) {
    size_t length = 0;
    while ((length = value_length(stream_.window(), sibling_key)) == kNotFound && extend())
      continue;
    return length;
  }

  void give_up() {
    const bool is_at_end = peek() == '\0' || length_of_value() == kNotFound;
    if (!has_events_) {
      throw InputError(fmt::format("{}: {} before the list of traceEvents", place(),
                                   is_at_end ? "the file ends" : "the JSON is invalid"));
    }
    is_cut_short_ = true;
    profile_.warn("cut-short",
                  fmt::format("The trace {} at {}; what came before was read",
                              is_at_end ? "breaks off" : "goes on with something else", place()));
  }

  bool read_member(const std::string& key) {
    peek();
    const size_t length = length_of_value();
    if (length == kNotFound) return false;
    parser_.parse_member(key, stream_.window().substr(0, length), profile_);
    advance(length);
    return true;
  }

  void read_events() {
    has_events_ = true;
    int64_t careful_until = 0;
    while (!take(']')) {
      if (take(',')) continue;
      if (peek() == '\0') return give_up();
      if (first_key_.empty()) learn_first_key();
      if (stream_.offset() >= careful_until) {
        stream_.fill(kPiece / 2);
        const size_t joint = last_joint(stream_.window().substr(0, 2 * kPiece));
        if (joint != kNotFound && read_piece(joint)) continue;
        careful_until = stream_.offset() + static_cast<int64_t>(joint != kNotFound ? joint : 0);
      }
      if (!read_one()) return give_up();
    }
  }

  void learn_first_key() {
    const std::string_view text = stream_.window().substr(skip_space(stream_.window(), 1), 32);
    const size_t length = text.starts_with('"') ? value_length(text) : kNotFound;
    first_key_ = length != kNotFound ? text.substr(0, length) : "\"ph\"";
  }

  /// Brackets around the events, in place, make them a document.
  bool read_piece(size_t length) {
    char* text = stream_.data();
    text[-1] = '[';
    text[length] = ']';
    const bool is_valid = parser_.parse_events({text - 1, length + 2});
    text[length] = ',';
    if (!is_valid) return false;
    size_t located = 0;
    for (const TraceEvent& event : parser_.events()) {
      const char* fault = read_(event);
      if (fault == nullptr) continue;
      const auto at = static_cast<size_t>(event.phase.data() - text);
      if (at < length) advance(at - std::exchange(located, at));
      profile_.skip(place(), fault);
    }
    advance(length - located);
    return true;
  }

  bool parses(std::string_view event) {
    list_.assign("[").append(event).append("]").append(ByteStream::kPadding, '\0');
    return parser_.parse_events({list_.data(), event.size() + 2});
  }

  /// False if the file ends inside the event.
  bool read_one() {
    const size_t length = length_of_value(first_key_);
    if (length == kNotFound || length == 0) return skip_broken();
    const std::string_view event = stream_.window().substr(0, length);
    if (!parses(event)) {
      if (!parses(mended_json(event))) return skip_broken();
      profile_.tally(Caveat::Severity::kNote, "mended-json",
                     "Events held bare backslashes or bytes that are not UTF-8, and were mended",
                     place());
    }
    for (const TraceEvent& one : parser_.events()) {
      if (const char* fault = read_(one)) profile_.skip(place(), fault);
    }
    advance(length);
    return true;
  }

  bool skip_broken() {
    stream_.fill(kPiece / 2);
    size_t end = 0;
    while ((end = end_of_broken_item(stream_.window())) == kNotFound) {
      if (!extend()) return false;
    }
    profile_.skip(place(), "the event is not valid JSON");
    advance(end);
    return true;
  }

  ByteStream& stream_;
  Profile& profile_;
  const EventReader& read_;
  TraceParser parser_;
  std::string first_key_;  ///< With its quotes.
  std::string list_;
  int64_t line_ = 1;
  bool has_events_ = false;
  bool is_cut_short_ = false;
};

}  // namespace

void stream_trace(ByteStream& stream, Profile& profile, const EventReader& read) {
  TraceStream(stream, profile, read).read();
}

}  // namespace opgauge
