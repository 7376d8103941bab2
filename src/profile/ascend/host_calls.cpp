#include <algorithm>
#include <charconv>
#include <tuple>

#include "base/large_vector.h"
#include "base/seek.h"
#include "base/text.h"
#include "profile/ascend/host.h"

namespace opgauge::ascend {
namespace {

uint64_t type_key(uint64_t level, uint32_t type) { return level << 32 | type; }

uint64_t leading_number(std::string_view text) {
  uint64_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

void read_dictionaries(Host& host, Caveats& caveats) {
  const DataFiles& data = host.folder.data;
  data.each_entry("additional.hash_dic", caveats, [&](std::string_view key, std::string_view text) {
    host.hashes[leading_number(key)] = host.texts.intern(valid_utf8(text));
  });
  data.each_entry(
      "additional.type_info_dic", caveats, [&](std::string_view key, std::string_view text) {
        const auto type = static_cast<uint32_t>(leading_number(key.substr(key.find('_') + 1)));
        host.types[type_key(leading_number(key), type)] = host.texts.intern(valid_utf8(text));
      });
  if (host.types.empty() && data.has("api_event.data")) {
    caveats.push_back({Caveat::Severity::kWarning, "no-dictionary",
                       "host/data has no type_info_dic: calls show as numbers, and no task can be "
                       "told to be an operator",
                       host.folder.path.parent_path()});
  }
}

}  // namespace

std::string Host::name_of(uint64_t hash) const {
  const auto found = hashes.find(hash);
  return found != hashes.end() ? std::string(texts[found->second]) : std::to_string(hash);
}

TextId Host::intern_name(uint64_t hash) {
  const auto found = hashes.find(hash);
  return found != hashes.end() ? found->second : texts.intern(std::to_string(hash));
}

std::string Host::type_name(uint16_t level, uint32_t type) const {
  const auto found = types.find(type_key(level, type));
  return found != types.end() ? std::string(texts[found->second]) : std::to_string(type);
}

std::string Host::name_of(const Call& call) const {
  return call.level == kCommunication ? name_of(call.item) : type_name(call.level, call.type);
}

std::string level_name(uint16_t level) {
  static const std::map<uint16_t, std::string> kNames{
      {kRuntime, "runtime"}, {kCommunication, "communication"},
      {6000, "aicpu"},       {kNode, "node"},
      {kModel, "model"},     {kAcl, "acl"},
      {20'500, "msproftx"},  {25'000, "pta"},
      {30'000, "pytorch_tx"}};
  const auto found = kNames.find(level);
  return found != kNames.end() ? found->second : std::to_string(level);
}

CallIndex::CallIndex(const std::vector<Call>& calls) {
  for (int32_t index = 0; const Call& call : calls) {
    if (call.begin < call.end && call.level != kRuntime) {
      lanes_[{call.level, call.thread}].spans.push_back({call.begin, call.end, index});
    }
    ++index;
  }
  for (auto& [key, lane] : lanes_) {
    std::vector<Span>& spans = lane.spans;
    const auto order = [](const Span& span) {
      return std::tuple(span.begin, ~span.end, span.call);
    };
    if (!std::ranges::is_sorted(spans, {}, order)) std::ranges::sort(spans, {}, order);
    for (int32_t i = 1; i < std::ssize(spans); ++i) {
      int32_t outer = i - 1;
      while (outer != kNone && spans[outer].end < spans[i].end) outer = spans[outer].outer;
      spans[i].outer = outer;
      if (key.first == kAcl && outer != kNone) spans[i].call = spans[outer].call;
    }
  }
}

int32_t CallIndex::around(uint16_t level, uint32_t thread, uint64_t count) {
  constexpr int kDeepest = 64;
  const auto found = lanes_.find({level, thread});
  if (found == lanes_.end()) return kNone;
  auto& [spans, finger] = found->second;
  finger = seek(spans, finger, [count](const Span& span) { return span.begin <= count; });
  int32_t at = static_cast<int32_t>(finger) - 1;
  for (int depth = 0; at != kNone && depth < kDeepest; at = spans[at].outer, ++depth) {
    if (spans[at].end >= count) return spans[at].call;
  }
  return kNone;
}

void read_calls(Host& host, Caveats& caveats) {
  constexpr Layout kLayout{40, 0, kHostMagic};
  read_dictionaries(host, caveats);
  reserve_large(host.calls, host.folder.data.likely_records("api_event.data", kLayout));
  std::map<std::tuple<uint16_t, uint32_t, uint32_t, uint32_t, uint64_t>, uint64_t> open_events;
  host.folder.data.each_record("api_event.data", kLayout, caveats, [&](const Record& record) {
    Call call{.begin = record.u64(16),
              .end = record.u64(24),
              .item = record.u64(32),
              .type = record.u32(4),
              .thread = record.u32(8),
              .level = record.u16(2)};
    if (call.begin == 0) return;
    if (call.end == UINT64_MAX) {
      const auto [first, is_new] = open_events.try_emplace(
          {call.level, call.thread, call.type, record.u32(12), call.item}, call.begin);
      if (is_new) return;
      call.end = std::max(call.begin, first->second);
      call.begin = std::min(call.begin, first->second);
      call.is_event = true;
      open_events.erase(first);
    }
    if (call.end < call.begin) return record.skip("the call ends before it begins");
    host.calls.push_back(call);
  });
}

}  // namespace opgauge::ascend
