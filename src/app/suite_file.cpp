#include "app/suite_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/csv.h"
#include "base/document.h"
#include "base/error.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/yaml.h"

namespace opgauge {
namespace {

/// One case as the file gives it, by field name.
struct Record {
  int64_t line;
  Settings fields;
};

[[noreturn]] void refuse(int64_t line, std::string_view cause) {
  throw InputError(fmt::format("line {}: {}", line, cause));
}

std::string field_name(std::string_view title) {
  static const std::map<std::string, std::string> aliases{
      {"operator", "op"}, {"calls", "count"},     {"call_count", "count"},
      {"type", "dtype"},  {"data_type", "dtype"}, {"layer", "name"},
      {"label", "name"},  {"comment", "note"},    {"notes", "note"}};
  std::string name = lowercase(trim(title));
  std::ranges::replace(name, ' ', '_');
  std::ranges::replace(name, '-', '_');
  const auto alias = aliases.find(name);
  return alias != aliases.end() ? alias->second : name;
}

void add_field(Record& record, std::string_view title, std::string_view value) {
  if (!record.fields.emplace(field_name(title), trim(value)).second) {
    refuse(record.line, fmt::format("'{}' is given twice", field_name(title)));
  }
}

bool is_header(const std::vector<std::string>& titles) {
  const auto has = [&](const char* name) { return std::ranges::count(titles, name) > 0; };
  return has("shape") || (has("m") && has("k")) || (has("h") && has("w"));
}

std::vector<Record> csv_records(const std::string& text) {
  const CsvTable table = parse_csv(text, is_header, "a column 'shape', or a column for each size");
  const std::vector<std::string>& titles = table.header.cells;
  std::vector<Record> records;
  for (const CsvRow& row : table.rows) {
    const auto is_key = [](const std::string& cell) { return cell.find('=') != std::string::npos; };
    const bool may_be_split = table.separator == ',' && std::ranges::any_of(row.cells, is_key);
    if (row.cells.size() > titles.size()) {
      refuse(row.line,
             fmt::format("{} cells under a header of {}{}", row.cells.size(), titles.size(),
                         may_be_split ? "; put a shape with commas in quotes" : ""));
    }
    Record& record = records.emplace_back(Record{row.line});
    for (size_t i = 0; i < row.cells.size(); ++i) {
      const std::string& cell = row.cells[i];
      // A first column with no title is the row numbers that pandas writes.
      if (cell.empty() || (i == 0 && titles[0].empty())) continue;
      if (titles[i].empty())
        refuse(row.line, fmt::format("'{}' stands in a column with no title", cell));
      if (may_be_split && is_key(cell) && i > 0 && field_name(titles[i]) != "shape" &&
          record.fields.contains("shape") && cell.find(' ') == std::string::npos) {
        refuse(row.line, fmt::format("'{}' stands under '{}'; put a shape with commas in quotes",
                                     cell, titles[i]));
      }
      add_field(record, titles[i], cell);
    }
  }
  return records;
}

/// A list is sizes, as in [3, 1] for 3x1.
std::string text_of(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kText) return node.text;
  std::vector<std::string> sizes;
  for (const YamlNode& size : node.children) {
    if (node.kind == YamlNode::Kind::kList && size.kind == YamlNode::Kind::kText)
      sizes.push_back(size.text);
  }
  if (!sizes.empty() && sizes.size() == node.children.size()) return join(sizes, "x");
  const bool is_split = node.key.find('=') != std::string::npos;
  refuse(node.line, fmt::format("{} needs a value, or a list of sizes{}",
                                node.key.empty() ? "a case" : "'" + node.key + "'",
                                is_split ? "; put a shape with commas in quotes" : ""));
}

void add_member(Record& record, const YamlNode& member) {
  if (field_name(member.key) != "shape" || member.kind != YamlNode::Kind::kMap) {
    return add_field(record, member.key, text_of(member));
  }
  for (const YamlNode& key : member.children) add_field(record, key.key, text_of(key));
}

std::vector<Record> yaml_records(const std::string& text) {
  const YamlNode root = parse_yaml(text);
  const YamlNode* cases = root.kind == YamlNode::Kind::kList ? &root : nullptr;
  Record defaults{root.line};
  for (const YamlNode& member : root.children) {
    if (root.kind != YamlNode::Kind::kMap) break;
    const std::string name = field_name(member.key);
    if (cases == nullptr && (name == "cases" || name == "shapes")) {
      cases = &member;
    } else if (name == "op" || name == "dtype") {
      add_member(defaults, member);
    } else if (name != "name" && name != "note") {
      refuse(member.line,
             unknown_name("key", member.key, {"cases", "op", "dtype", "name", "note"}));
    }
  }
  if (cases == nullptr || cases->kind != YamlNode::Kind::kList) {
    refuse(cases != nullptr ? cases->line : 1, "expected a list of cases, alone or under 'cases'");
  }
  std::vector<Record> records;
  for (const YamlNode& item : cases->children) {
    Record& record = records.emplace_back(Record{item.line});
    if (item.kind == YamlNode::Kind::kMap) {
      for (const YamlNode& member : item.children) add_member(record, member);
    } else {
      add_field(record, "shape", text_of(item));
    }
    record.fields.insert(defaults.fields.begin(), defaults.fields.end());
  }
  return records;
}

/// Spreadsheets write 1200 as 1200.0, 1200,00 or 1.200E+03. What could be thousands, or has lost
/// digits, is left as it is, to be refused.
std::string as_whole_number(const std::string& number) {
  const size_t point = number.find_first_of(".,");
  const size_t e = number.find_first_of("eE");
  if (point == std::string::npos || e < point) return number;
  const std::string decimals = number.substr(point + 1, e - point - 1);
  const int64_t shift =
      e == std::string::npos
          ? 0
          : parse_integer(number.substr(e + (number[e + 1] == '+' ? 2 : 1))).value_or(-1);
  if (shift < 0 || shift > std::ssize(decimals) ||
      (e == std::string::npos && decimals.size() == 3) ||
      decimals.find_first_not_of('0', shift) != std::string::npos) {
    return number;
  }
  const std::string whole = number.substr(0, point) + decimals.substr(0, shift);
  return parse_integer(whole) ? whole : number;
}

WorkItem item_of(Record record, const std::string& file) {
  constexpr int64_t kMostCalls = 1'000'000'000'000;
  const auto take = [&](const char* name) {
    const auto field = record.fields.extract(name);
    return field ? field.mapped() : std::string();
  };
  WorkItem item{take("op"), take("shape"), take("dtype"),
                1,          take("name"),  fmt::format("{}, line {}", file, record.line)};
  take("note");
  if (const std::string given = take("count"); !given.empty()) {
    item.count = parse_integer(as_whole_number(given)).value_or(-1);
    if (item.count < 0 || item.count > kMostCalls) {
      refuse(record.line, fmt::format("count must be a whole number from 0 to 10^12, with no "
                                      "separators, not '{}'",
                                      given));
    }
  }
  if (item.shape.empty() && record.fields.empty()) refuse(record.line, "the case has no shape");
  for (const auto& [name, value] : record.fields) item.keys[name] = as_whole_number(value);
  return item;
}

bool is_yaml(const std::filesystem::path& path, const std::string& text) {
  const std::string extension = lowercase(path.extension().native());
  if (extension == ".yaml" || extension == ".yml" || extension == ".json") return true;
  if (extension == ".csv" || extension == ".tsv") return false;
  return std::ranges::any_of(lines_of(text), [](const std::string& line) {
    return trim(line).starts_with("- ") || line.starts_with('[') || line.starts_with('{') ||
           line.starts_with("cases:");
  });
}

}  // namespace

WorkItems read_suite_file(const std::filesystem::path& path) {
  constexpr int64_t kLongest = 2 << 20;
  const std::string text = read_document(path, kLongest);
  WorkItems items;
  try {
    for (Record& record : is_yaml(path, text) ? yaml_records(text) : csv_records(text)) {
      items.push_back(item_of(std::move(record), path.string()));
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}, {}", path.string(), error.what()));
  }
  if (items.empty()) throw InputError(fmt::format("{} lists no case", path.string()));
  return items;
}

}  // namespace opgauge
