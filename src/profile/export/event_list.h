#pragma once

#include <string>
#include <string_view>

#include "base/draft.h"

namespace opgauge {

/// In quotes.
std::string json_text(std::string_view text);

/// Writes the entries of a JSON list to a file, one on a line. Throws InputError.
class EventList {
 public:
  EventList(Draft& file, std::string opening) : file_(file), text_(std::move(opening)) {}

  void add(std::string_view event);
  void close(std::string_view closing);

 private:
  Draft& file_;
  std::string text_;
  std::string_view separator_ = "\n";
};

}  // namespace opgauge
