#include <algorithm>

#include "base/text.h"
#include "profile/readers/readers.h"

namespace opgauge {

Task copy_named(std::string_view name, Profile& profile) {
  std::string words = lowercase(name);
  std::erase_if(words, [](char c) { return c == '-' || c == '_' || c == ' '; });
  const auto has = [&](std::string_view part) { return words.find(part) != std::string::npos; };
  std::string_view direction;
  if (has("memset")) {
    direction = "fill";
  } else if (has("htod") || has("hosttodevice")) {
    direction = "to device";
  } else if (has("dtoh") || has("devicetohost")) {
    direction = "to host";
  } else if (has("dtod") || has("devicetodevice")) {
    direction = "on device";
  } else if (has("ptop") || has("peertopeer")) {
    direction = "to peer";
  }
  return {.name = profile.intern(name),
          .core = profile.intern(direction),
          .work = Work::kCopy,
          .is_execution = false};
}

void flatten_list(std::string_view json, std::string& flat) {
  flat.resize(json.size());
  size_t length = 0;
  int depth = 0;
  bool is_in_text = false;
  char previous = 0;
  for (const char c : json) {
    if (c == '"') {
      is_in_text = !is_in_text;
    } else if (is_in_text) {
      flat[length++] = c == ';' ? ',' : c;
    } else if (c == '[' || c == ']') {
      depth += c == '[' ? 1 : -1;
      if (depth <= 0) break;
    } else if (c == ',') {
      flat[length++] = depth == 1 ? ';' : previous == ']' ? '|' : ',';
    } else if (c > ' ') {
      flat[length++] = c;
    } else {
      continue;
    }
    previous = c;
  }
  flat.resize(length);
}

TextId intern_ascend_text(std::string_view text, Profile& profile) {
  while (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) {
    text = text.substr(1, text.size() - 2);
  }
  return text == "N/A" ? 0 : profile.intern(text);
}

}  // namespace opgauge
