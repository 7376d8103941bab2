#include "serve/orders.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "app/list.h"
#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"
#include "model/saved/json_view.h"
#include "tensor/dtype.h"

namespace opgauge::serve {
namespace {

using Json = const JsonView&;

constexpr size_t kMostItems = 100;
constexpr double kMostSeconds = 600;

bool is_plain(char c, std::string_view also) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || also.find(c) != std::string_view::npos;
}

std::string chosen(Json json, const std::vector<std::string>& names) {
  return names[json.position_in(names)];
}

std::string read_shape(Json json) {
  std::string shape = json.spelling();
  if (shape.empty() || !std::ranges::all_of(shape, [](char c) { return is_plain(c, "=,.*+-_ "); }))
    json.refuse("expected a shape, as in 256x256x256");
  return shape;
}

std::string read_dtype(Json json) {
  const std::string name = json.text();
  try {
    return std::string(info(parse_dtype(name)).name);
  } catch (const InputError& error) {
    json.refuse(error.what());
  }
}

std::string read_max_time(Json json) {
  if (json.number() <= 0 || json.number() > kMostSeconds)
    json.refuse(fmt::format("expected a number above 0, up to {}", kMostSeconds));
  return json.spelling();
}

struct Field {
  std::string_view name;
  std::string option;
  std::function<std::string(Json)> read;
  bool takes_list = false;
};

}  // namespace

Menu::Menu(const Options& options)
    : options_(options), catalog_(list_catalog(options.config.request)) {
  for (const ImplementationRequest& one : options.implementations) {
    std::erase_if(catalog_.backends, [&](const auto& other) { return other.name == one.label; });
    catalog_.backends.push_back({one.label, true, one.what});
  }
}

std::string Menu::implementation_word(const std::string& label) const {
  const auto found =
      std::ranges::find(options_.implementations, label, &ImplementationRequest::label);
  const bool is_labelled = found != options_.implementations.end() && found->what != label;
  return is_labelled ? label + "=" + found->what : label;
}

Order Menu::order_for(std::string_view json) const {
  const std::vector<Field> fields{
      {"operators", "", [&](Json one) { return chosen(one, names_of(catalog_.operators)); }, true},
      {"suites", "--suite=", [&](Json one) { return chosen(one, names_of(catalog_.suites)); },
       true},
      {"shapes", "--shape=", read_shape, true},
      {"dtypes", "--dtype=", read_dtype, true},
      {"impls", "--impl=",
       [&](Json one) { return implementation_word(chosen(one, names_of(catalog_.backends))); },
       true},
      {"passes", "--pass=",
       [](Json one) { return chosen(one, {kPassNames.begin(), kPassNames.end()}); }, true},
      {"threads", "--threads=", [](Json one) { return std::to_string(one.integer(1, 1024)); }},
      {"cache_state", "--cache-state=", [](Json one) { return chosen(one, {"hot", "cold"}); }},
      {"max_time_s", "--max-time=", read_max_time},
      {"seed", "--seed=", [](Json one) { return std::to_string(one.integer(0)); }},
  };
  constexpr std::ptrdiff_t kFieldsInTitle = 4;
  const JsonView request(json);
  for (const auto& [name, value] : request.members()) {
    if (std::ranges::count(fields, name, &Field::name) == 0)
      throw InputError(unknown_name("field", name, names_of(fields)));
  }
  Order order{.words = options_.job_words};
  for (const Field& field : fields) {
    const auto value = request.find(field.name);
    if (!value) continue;
    const auto items = field.takes_list && value->is_list() ? value->items() : std::vector{*value};
    if (items.size() > kMostItems) value->refuse(fmt::format("expected at most {}", kMostItems));
    for (Json item : items) {
      const std::string text = field.read(item);
      order.words.push_back(field.option + text);
      if (&field - fields.data() < kFieldsInTitle) order.title += " " + text;
    }
  }
  if (request.has("operators") || request.has("suites") ||
      !options_.config.testing.operators.empty()) {
    order.title = order.title.empty() ? "the configured cases" : clipped(trim(order.title), 120);
    return order;
  }
  throw InputError("give 'operators' or 'suites'");
}

std::string upload_name(std::string_view given) {
  constexpr size_t kLongest = 100;
  std::string name(given.substr(given.find_last_of("/\\") + 1));
  name.erase(0, name.size() - std::min(name.size(), kLongest));
  std::ranges::replace_if(name, [](char c) { return !is_plain(c, "._-"); }, '_');
  name.erase(0, name.find_first_not_of(".-"));
  return name.empty() ? "profile" : name;
}

}  // namespace opgauge::serve
