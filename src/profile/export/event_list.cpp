#include "profile/export/event_list.h"

#include <fmt/core.h>

#include <utility>

#include "base/interrupt.h"

namespace opgauge {

std::string json_text(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') json += '\\';
    if (static_cast<unsigned char>(c) < ' ') {
      json += fmt::format("\\u{:04x}", int{c});
    } else {
      json += c;
    }
  }
  json += '"';
  return json;
}

void EventList::add(std::string_view event) {
  constexpr size_t kPiece = 1 << 20;
  text_.append(std::exchange(separator_, ",\n")).append(event);
  if (text_.size() < kPiece) return;
  throw_if_interrupted();
  file_.append(text_);
  text_.clear();
}

void EventList::close(std::string_view closing) {
  file_.append(text_.append("\n").append(closing).append("\n"));
}

}  // namespace opgauge
