#include "model/saved/json_view.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

using simdjson::dom::element;

element unpacked(std::array<uint64_t, 2> packed) { return std::bit_cast<element>(packed); }
std::array<uint64_t, 2> packed(element one) { return std::bit_cast<std::array<uint64_t, 2>>(one); }

template <typename Value>
Value as(element one, const JsonView& view, const char* expected) {
  Value value{};
  if (one.get(value) != simdjson::SUCCESS) view.refuse(fmt::format("expected {}", expected));
  return value;
}

/// simdjson tells no place, so a slower parser looks for it, and keeps nothing.
std::string fault_in(std::string_view document, simdjson::error_code error) {
  using nlohmann::json;
  constexpr size_t kLongest = 200;
  try {
    const json nothing = json::parse(document, [](int depth, json::parse_event_t, json&) {
      if (depth > static_cast<int>(simdjson::DEFAULT_MAX_DEPTH))
        throw InputError("it is not JSON that we can read: it is nested too deeply");
      return false;
    });
  } catch (const json::exception& found) {
    const std::string_view message = found.what();
    return valid_utf8(message.substr(message.find(' ') + 1, kLongest));
  }
  return simdjson::error_message(error);
}

}  // namespace

JsonView::JsonView(std::string_view document) {
  const auto parser = std::make_shared<simdjson::dom::parser>();
  element root;
  if (const auto error = parser->parse(document.data(), document.size()).get(root)) {
    throw InputError("it is not JSON: " + fault_in(document, error));
  }
  parser_ = parser;
  element_ = packed(root);
}

JsonView::JsonView(const JsonView& parent, Element element, std::string place)
    : parser_(parent.parser_), element_(element), place_(std::move(place)) {}

std::optional<JsonView> JsonView::find(std::string_view key) const {
  element found;
  const auto object = as<simdjson::dom::object>(unpacked(element_), *this, "an object");
  if (object.at_key(key).get(found) != simdjson::SUCCESS || found.is_null()) return std::nullopt;
  return JsonView(*this, packed(found), (place_.empty() ? "" : place_ + ".").append(key));
}

JsonView JsonView::operator[](std::string_view key) const {
  std::optional<JsonView> found = find(key);
  if (!found) refuse(fmt::format("'{}' is missing", key));
  return std::move(*found);
}

std::vector<JsonView> JsonView::items() const {
  std::vector<JsonView> views;
  for (const element item : as<simdjson::dom::array>(unpacked(element_), *this, "a list")) {
    views.push_back({*this, packed(item), fmt::format("{}[{}]", place_, views.size())});
  }
  return views;
}

std::vector<JsonView> JsonView::exactly(size_t count) const {
  std::vector<JsonView> views = items();
  if (views.size() != count) refuse(fmt::format("expected a list of {}", count));
  return views;
}

std::vector<std::pair<std::string, JsonView>> JsonView::members() const {
  std::vector<std::pair<std::string, JsonView>> views;
  for (const auto member : as<simdjson::dom::object>(unpacked(element_), *this, "an object")) {
    views.emplace_back(member.key,
                       JsonView(*this, packed(member.value),
                                (place_.empty() ? "" : place_ + ".").append(member.key)));
  }
  return views;
}

bool JsonView::is_null() const { return unpacked(element_).is_null(); }
bool JsonView::is_list() const { return unpacked(element_).is_array(); }
double JsonView::number() const { return as<double>(unpacked(element_), *this, "a number"); }
bool JsonView::flag() const { return as<bool>(unpacked(element_), *this, "true or false"); }

std::string JsonView::text() const {
  return std::string(as<std::string_view>(unpacked(element_), *this, "a text"));
}

int64_t JsonView::integer(int64_t least, int64_t most) const {
  const auto value = as<int64_t>(unpacked(element_), *this, "a whole number");
  if (value < least || value > most)
    refuse(fmt::format("expected a number from {} to {}", least, most));
  return value;
}

std::string JsonView::spelling() const {
  const element one = unpacked(element_);
  if (one.is_array() || one.is_object() || one.is_null()) refuse("expected a text or a number");
  return one.is_string() ? text() : simdjson::minify(one);
}

size_t JsonView::position_in(const std::vector<std::string>& names) const {
  const std::string name = spelling();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) refuse(unknown_name("value", name, names));
  return found - names.begin();
}

std::string JsonView::text_at(std::string_view key) const {
  return optional_text_at(key).value_or("");
}

bool JsonView::flag_at(std::string_view key) const {
  const auto found = find(key);
  return found && found->flag();
}

int64_t JsonView::integer_at(std::string_view key) const {
  const auto found = find(key);
  return found ? found->integer() : 0;
}

std::optional<double> JsonView::number_at(std::string_view key) const {
  const auto found = find(key);
  return found ? std::optional(found->number()) : std::nullopt;
}

std::optional<std::string> JsonView::optional_text_at(std::string_view key) const {
  const auto found = find(key);
  return found ? std::optional(found->text()) : std::nullopt;
}

std::vector<JsonView> JsonView::items_at(std::string_view key) const {
  const auto found = find(key);
  return found ? found->items() : std::vector<JsonView>();
}

std::vector<std::pair<std::string, JsonView>> JsonView::members_at(std::string_view key) const {
  const auto found = find(key);
  return found ? found->members() : std::vector<std::pair<std::string, JsonView>>();
}

std::vector<std::string> JsonView::texts_at(std::string_view key) const {
  return list_at(key, [](const JsonView& item) { return item.text(); });
}

Settings JsonView::settings_at(std::string_view key) const {
  Settings settings;
  for (const auto& [name, value] : members_at(key)) settings[name] = value.spelling();
  return settings;
}

void JsonView::refuse(std::string_view cause) const {
  throw InputError((place_.empty() ? "" : place_ + ": ").append(cause));
}

}  // namespace opgauge
