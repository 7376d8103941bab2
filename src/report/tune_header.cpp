#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "base/text.h"
#include "report/tune.h"
#include "report/tune_parts.h"

namespace opgauge {
namespace {

bool is_in_name(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

std::string identifier_of(std::string text) {
  std::ranges::replace_if(text, std::not_fn(is_in_name), '_');
  return text.empty() || std::isdigit(static_cast<unsigned char>(text[0])) != 0 ? "_" + text : text;
}

/// Nothing in it can end a comment or join a line to the next.
std::string comment_of(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == '*' || c == '\\' || c == '?'; }, '_');
  return "/* " + text + " */\n";
}

/// Numbers, names and types stand as they were compiled. Anything else is a string.
std::string macro_text(const std::string& value) {
  if (value == "true" || value == "false") return value == "true" ? "1" : "0";
  const bool is_plain = std::ranges::all_of(value, [](unsigned char c) {
    return is_in_name(c) ||
           std::string_view(" .+-:<>").find(static_cast<char>(c)) != std::string_view::npos;
  });
  if (is_plain) return value;
  std::string literal = "\"";
  for (const unsigned char c : value) {
    const bool is_special = c < ' ' || c == '"' || c == '\\' || c == '?';
    literal += is_special ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  }
  return literal + '"';
}

}  // namespace

std::string render_header(const TuneResult& result, bool /*colour*/) {
  std::string text = comment_of(
      result.environment ? "Tuned by opgauge on " +
                               result.environment->device_name.value_or(result.environment->cpu)
                         : "Found by opgauge in recorded times");
  std::set<std::string> prefixes;
  for (const TuneRun& run : result.runs) {
    if (!run.best) continue;
    const Configuration& best = run.trials[*run.best].configuration;
    std::string prefix;
    if (result.runs.size() > 1) prefix = identifier_of(run_title(run));
    std::ranges::transform(prefix, prefix.begin(),
                           [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    while (result.runs.size() > 1 && !prefixes.insert(prefix += '_').second) prefix += "AGAIN";
    const bool is_unconfirmed = result.environment && run.finalists.empty();
    text += "\n" + comment_of(run_title(run) + (is_unconfirmed ? ", interrupted" : ""));
    for (size_t i = 0; i < best.size(); ++i) {
      text += fmt::format("#define {} {}\n", identifier_of(prefix + run.parameters[i].name),
                          macro_text(run.parameters[i].values[best[i]]));
    }
  }
  return text;
}

}  // namespace opgauge
