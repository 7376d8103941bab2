#include "profile/ascend/formula.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace opgauge::ascend {
namespace {

uint32_t hex(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  uint32_t value = kNoId;
  std::from_chars(text.begin(), text.end(), value, 16);
  return value;
}

}  // namespace

std::vector<uint32_t> events_in(std::string_view list) {
  std::vector<uint32_t> events;
  for (const std::string& event : split(list, ',')) {
    if (!event.empty() && events.size() < Counts().size()) events.push_back(hex(event));
  }
  return events;
}

std::optional<Formula> Formula::over(const std::vector<uint32_t>& events, std::string_view text) {
  Formula formula;
  std::vector<Term>* terms = &formula.terms_;
  for (char sign = '+'; !text.empty();) {
    const size_t end = std::min(text.find_first_of("+-/"), text.size());
    const std::vector<std::string> factors = split(text.substr(0, end), '*');
    const auto slot = std::ranges::find(events, hex(factors.back()));
    if (slot == events.end()) return std::nullopt;
    const double weight = factors.size() > 1 ? parse_number(factors[0]).value_or(0) : 1;
    if (sign == '/') terms = &formula.divisor_;
    terms->push_back({static_cast<size_t>(slot - events.begin()), sign == '-' ? -weight : weight});
    if (end == text.size()) return formula;
    sign = text[end];
    text.remove_prefix(end + 1);
  }
  return std::nullopt;
}

}  // namespace opgauge::ascend
