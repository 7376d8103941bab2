#include "profile/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/large_vector.h"
#include "base/text.h"
#include "profile/caveats.h"

namespace opgauge {

std::string field_name(std::string_view header) {
  header = trim(header);
  if (header.ends_with(')')) header = header.substr(0, header.rfind('('));
  std::string name;
  for (const char c : lowercase(header)) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.') {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  return name.substr(0, name.find_last_not_of('_') + 1);
}

TextId Profile::intern(std::string_view text) {
  const size_t known = texts.size();
  const TextId id = texts.intern(text);
  if (id == known && std::ranges::any_of(text, [](char c) { return (c & 0x80) != 0; })) {
    if (const std::string valid = valid_utf8(text); valid != text) {
      mended_[id] = texts.intern(valid);
      tally(Caveat::Severity::kNote, "invalid-utf8",
            "Bytes that are not UTF-8 were replaced in names", valid.substr(0, 80));
    }
  }
  const auto mended = mended_.find(id);
  return mended == mended_.end() ? id : mended->second;
}

uint32_t Profile::intern(const CallSignature& signature) {
  const auto [entry, is_new] = signature_ids_.try_emplace(signature, signatures.size());
  if (is_new) signatures.push_back(signature);
  return entry->second;
}

Counter* Profile::counter(std::string_view header) {
  const std::string field = field_name(header);
  if (field.empty() || (keeps_counter && !keeps_counter(field))) return nullptr;
  const auto [entry, is_new] = counters.try_emplace(field);
  if (is_new) {
    entry->second.header = valid_utf8(header);
    counter_order.push_back(field);
  }
  return &entry->second;
}

const char* Profile::check_times(Nanos start, Nanos duration) {
  // These bounds keep every sum and difference of times within 64 bits.
  constexpr Nanos kMonth = 30LL * 86'400 * 1'000'000'000;
  constexpr Nanos kYear2096 = 4'000'000'000'000'000'000;
  if (duration < 0) return "it ends before it starts";
  if (duration > kMonth) return "it lasts over a month";
  if (start != kNoTime && (start < -kMonth || start > kYear2096)) return "its start is impossible";
  time_added_ += duration;
  if (time_added_ > 100 * kMonth) throw InputError("its durations add up to over eight years");
  return nullptr;
}

const char* Profile::add(const Task& task) {
  if (task.name == 0) return "it has no name";
  const char* fault = check_times(task.start, task.duration);
  if (fault == nullptr) tasks.push_back(task);
  return fault;
}

const char* Profile::add(std::vector<HostEvent>& events, const HostEvent& event) {
  if (event.start == kNoTime) return "it has no start";
  const char* fault = check_times(event.start, event.duration);
  if (events.size() == events.capacity()) reserve_large(events, 4 * events.size());
  if (fault == nullptr) events.push_back(event);
  return fault;
}

void Profile::tally(Caveat::Severity severity, std::string_view kind, std::string_view message,
                    std::string place, int64_t count) {
  opgauge::tally(
      caveats,
      {severity, std::string(kind), std::string(message), files.back(), count, {std::move(place)}});
}

void Profile::skip(std::string_view place, std::string_view cause, int64_t count) {
  tally(Caveat::Severity::kWarning, "skipped-records", "Records were skipped",
        fmt::format("{}: {}", place, cause), count);
}

void Profile::warn(std::string_view kind, std::string message, Caveat::Severity severity) {
  caveats.push_back({severity, std::string(kind), std::move(message), files.back()});
}

bool Profile::has_caveat(std::string_view kind) const {
  return std::ranges::find(caveats, kind, &Caveat::kind) != caveats.end();
}

std::vector<std::span<const Task>> Profile::devices() const {
  std::vector<std::span<const Task>> parts;
  for (auto first = tasks.begin(); first != tasks.end();) {
    const auto last =
        std::ranges::upper_bound(first, tasks.end(), first->device, {}, &Task::device);
    parts.emplace_back(first, last);
    first = last;
  }
  return parts;
}

}  // namespace opgauge
