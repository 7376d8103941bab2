#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/settings.h"

namespace opgauge {

/// A value in a JSON document. Asking it for what it is not throws an InputError that names its
/// place, as in "cases[2].results[0].time_ms".
class JsonView {
 public:
  explicit JsonView(std::string_view document);

  /// A member that is null counts as absent.
  std::optional<JsonView> find(std::string_view key) const;
  bool has(std::string_view key) const { return find(key).has_value(); }
  JsonView operator[](std::string_view key) const;

  std::vector<JsonView> items() const;
  std::vector<JsonView> exactly(size_t count) const;
  std::vector<std::pair<std::string, JsonView>> members() const;

  bool is_null() const;
  bool is_list() const;
  std::string text() const;
  double number() const;
  int64_t integer(int64_t least = INT64_MIN, int64_t most = INT64_MAX) const;
  int small_integer() const { return static_cast<int>(integer(INT32_MIN, INT32_MAX)); }
  bool flag() const;

  /// A text as it is, and a number or a flag as JSON spells it.
  std::string spelling() const;

  template <typename Enum, typename Names>
  Enum one_of(const Names& names) const {
    return static_cast<Enum>(position_in({names.begin(), names.end()}));
  }
  size_t position_in(const std::vector<std::string>& names) const;

  // For members that may be absent, and then are empty.
  std::string text_at(std::string_view key) const;
  bool flag_at(std::string_view key) const;
  int64_t integer_at(std::string_view key) const;
  std::optional<double> number_at(std::string_view key) const;
  std::optional<std::string> optional_text_at(std::string_view key) const;
  std::vector<JsonView> items_at(std::string_view key) const;
  std::vector<std::pair<std::string, JsonView>> members_at(std::string_view key) const;
  std::vector<std::string> texts_at(std::string_view key) const;
  Settings settings_at(std::string_view key) const;

  template <typename Read>
  auto list_at(std::string_view key, const Read& read) const {
    std::vector<decltype(read(*this))> list;
    for (const JsonView& item : items_at(key)) list.push_back(read(item));
    return list;
  }

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  /// simdjson's element, whose header would slow every reader's compilation.
  using Element = std::array<uint64_t, 2>;

  JsonView(const JsonView& parent, Element element, std::string place);

  std::shared_ptr<void> parser_;
  Element element_{};
  std::string place_;
};

}  // namespace opgauge
