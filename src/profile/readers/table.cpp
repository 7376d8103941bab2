#include "profile/readers/table.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

constexpr size_t kHeaderWithin = 1 << 20;
constexpr size_t kLongestRow = 16 << 20;

bool is_missing(std::string_view text) {
  return text.empty() ||
         (text[0] > '9' && (text == "N/A" || text == "n/a" || text == "NA" || text == "nan" ||
                            text == "NaN" || text == "None")) ||
         text == "#N/A" || text == "-";
}

std::optional<Header> as_header(std::string_view line,
                                const std::function<bool(const Header&)>& fits) {
  for (const char separator : {',', ';', '\t'}) {
    if (std::ranges::count(line, separator) < 2) continue;
    RowSplitter row(separator);
    row.split(line, true);
    Header header{.titles = row.texts(), .separator = separator};
    for (std::string& title : header.titles) {
      // As a Chinese keyboard types them.
      for (const auto& [wide, plain] : {std::pair("（", "("), std::pair("）", ")")}) {
        if (const size_t at = title.rfind(wide); at != std::string::npos)
          title.replace(at, 3, plain);
      }
      header.fields.push_back(field_name(title));
    }
    if (fits(header)) return header;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Header> Header::find(ByteStream& stream,
                                   const std::function<bool(const Header&)>& fits) {
  stream.fill(kHeaderWithin);
  const std::string_view text = stream.window();
  int64_t number = 1;
  for (size_t start = 0; start < text.size(); ++number) {
    size_t end = start;
    while (end < text.size() && text[end] != '\n' && text[end] != '\r') ++end;
    const std::string_view line = text.substr(start, end - start);
    if (line.find('\0') != std::string_view::npos) break;
    start = std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
    if (auto header = as_header(line, fits)) {
      header->line = number;
      header->end = start;
      return header;
    }
  }
  return std::nullopt;
}

size_t Header::column(std::initializer_list<std::string_view> choices) const {
  for (const std::string_view field : choices) {
    const auto found = std::ranges::find(fields, field);
    if (found == fields.end()) continue;
    const auto index = static_cast<size_t>(found - fields.begin());
    if (std::find(found + 1, fields.end(), field) == fields.end()) return index;
    throw InputError(fmt::format("line {}: two columns are called '{}'; remove or rename one", line,
                                 titles[index]));
  }
  return kAbsent;
}

bool Header::has(std::initializer_list<std::string_view> all) const {
  return std::ranges::all_of(all, [&](std::string_view field) {
    return std::ranges::find(fields, field) != fields.end();
  });
}

std::optional<int> time_power(std::string_view unit) {
  const std::string name = lowercase(trim(unit));
  const auto is = [&](std::string_view prefix) {
    if (!name.starts_with(prefix)) return false;
    const std::string rest = name.substr(prefix.size());
    return rest == "s" || rest == "sec" || rest == "second" || rest == "seconds";
  };
  if (is("n")) return 0;
  if (is("u") || is("\u00b5") || is("\u03bc")) return 3;
  if (is("m")) return 6;
  return is("") ? std::optional(9) : std::nullopt;
}

Table::Table(ByteStream& stream, Header header, Profile& profile)
    : stream_(stream),
      header_(std::move(header)),
      profile_(profile),
      row_(header_.separator),
      next_line_(header_.line + 1) {
  stream_.consume(header_.end);
  find_decimal_marks();
}

/// "1,234" is read as the other cells of its column suggest, else as those of the whole table.
void Table::find_decimal_marks() {
  constexpr int kEnough = 2000;
  std::vector<size_t> columns;
  for (size_t i = 0; i < header_.fields.size(); ++i) {
    const std::string& field = header_.fields[i];
    // "32,1024" is a shape, and "8.6" a compute capability.
    if (!field.ends_with("shapes") && !field.ends_with("name") && field != "cc")
      columns.push_back(i);
  }
  std::vector<int> leanings(header_.fields.size());  // Points less commas.
  int overall = 0;
  std::string_view rest = stream_.window();
  for (size_t length = 0;
       std::abs(overall) < kEnough && (length = row_.split(rest, stream_.is_exhausted())) > 0;) {
    rest.remove_prefix(length);
    for (const size_t column : columns) {
      const char mark = evident_decimal_mark(row_.text(column));
      const int vote = static_cast<int>(mark == '.') - static_cast<int>(mark == ',');
      leanings[column] += vote;
      overall += vote;
    }
  }
  if (overall == 0 && header_.separator == ',') overall = 1;
  for (const int own : leanings) {
    const int leaning = own != 0 ? own : overall;
    marks_.push_back(leaning > 0 ? '.' : leaning < 0 ? ',' : '\0');
  }
}

TimeColumn Table::time_column(std::initializer_list<std::string_view> choices,
                              int usual_power) const {
  const size_t index = column(choices);
  if (index == Header::kAbsent || !header_.titles[index].ends_with(')'))
    return {index, usual_power};
  const std::string& title = header_.titles[index];
  const size_t first = title.rfind('(') + 1;
  const auto power = time_power(title.substr(first, title.size() - 1 - first));
  if (!power) {
    throw InputError(fmt::format("line {}: '{}' is not in ns, us, ms or s", header_.line, title));
  }
  return {index, *power};
}

size_t Table::likely_rows() const {
  const std::string_view sample = stream_.window();
  const auto lines = static_cast<double>(std::ranges::count(sample, '\n'));
  const double bytes_per_row = std::max(40.0, static_cast<double>(sample.size()) / (lines + 1));
  return static_cast<size_t>(1.25 * static_cast<double>(stream_.file_size()) / bytes_per_row);
}

std::string Table::place() const { return fmt::format("line {}", line_); }

bool Table::next_row() {
  line_ = next_line_;
  size_t length = 0;
  while ((length = row_.split(stream_.window(), stream_.is_exhausted())) == 0) {
    if (stream_.is_exhausted()) return false;
    if (stream_.window().size() > kLongestRow) {
      throw InputError(
          fmt::format("{}: a row is longer than {}", place(), format_bytes(kLongestRow)));
    }
    stream_.extend();
  }
  stream_.consume(length);
  next_line_ += row_.lines();
  return true;
}

bool Table::is_blank() const {
  for (size_t cell = 0; cell < row_.size(); ++cell) {
    if (!row_.text(cell).empty()) return false;
  }
  return true;
}

void Table::check_shape(size_t fewest_cells) const {
  if (row_.has_open_quote()) throw BadRow("a quote is never closed");
  const size_t wanted = header_.titles.size();
  size_t cells = row_.size();
  while (cells > wanted && row_.text(cells - 1).empty()) --cells;
  if (cells > wanted || cells < (fewest_cells > 0 ? fewest_cells : wanted)) {
    throw BadRow(fmt::format("it has {} cells, and the header {}", cells, wanted));
  }
  if (const std::string_view first = row_.text(0); !first.empty() && (first[0] & 0xf0) != 0x30) {
    const std::string word = lowercase(first.substr(0, 12));
    if (word == "total" || word == "grand total" || word == "合计" || word == "总计") {
      throw BadRow("it is a row of totals");
    }
  }
}

void Table::each_row(const std::function<void()>& read, size_t fewest_cells) {
  while (next_row()) {
    if (is_blank()) continue;
    if (is_in_other_table_) {
      pass_over("it belongs to another table");
      continue;
    }
    try {
      check_shape(fewest_cells);
      read();
    } catch (const BadRow& fault) {
      pass_over(fault.what());
    }
  }
}

/// Files that were joined repeat their header, and a report may go on with other tables.
void Table::pass_over(std::string_view cause) {
  std::vector<std::string> fields = row_.texts();
  for (std::string& field : fields) field = field_name(field);
  if (fields == header_.fields) {
    is_in_other_table_ = false;
    return;
  }
  const auto shared = std::ranges::count_if(
      fields, [&](const std::string& field) { return !field.empty() && header_.has({field}); });
  is_in_other_table_ |= shared >= 2;
  profile_.skip(place(), shared >= 2 ? "a table with other columns starts here" : cause);
}

std::string_view Table::text(size_t column) const {
  const std::string_view value = row_.text(column);
  return is_missing(value) ? std::string_view() : value;
}

std::optional<Decimal> Table::decimal_if_any(size_t column) const {
  const std::string_view value = row_.text(column);
  const char usual = mark_of(column);
  if (const auto number = usual != 0 ? parse_decimal(value, usual) : std::nullopt) return number;
  const char mark = evident_decimal_mark(value);
  const auto number = parse_decimal(value, mark != 0 ? mark : '.');
  if (number && mark == 0 && value.find(',') != std::string_view::npos) {
    throw InputError(fmt::format(
        "{}: the comma of '{}' in column '{}' may mark decimals or thousands; save the file with "
        "decimal points and without thousands separators",
        place(), value, header_.titles[column]));
  }
  return number;
}

std::optional<Decimal> Table::decimal(size_t column) const {
  const auto number = decimal_if_any(column);
  if (number || text(column).empty()) return number;
  throw BadRow(fmt::format("its {} is '{:.40}', which is no number", header_.titles[column],
                           valid_utf8(text(column))));
}

std::optional<double> Table::unusual_number(size_t column) {
  if (!text(column).empty()) {
    if (const auto value = decimal_if_any(column)) return value->value();
    profile_.tally(Caveat::Severity::kWarning, "unreadable-cells",
                   "Cells that hold no number were taken as missing",
                   fmt::format("{}: {}", place(), header_.titles[column]));
  }
  return std::nullopt;
}

std::optional<double> Table::product(std::initializer_list<size_t> columns) {
  std::optional<double> result;
  for (const size_t column : columns) {
    if (const auto factor = number(column)) result = result.value_or(1) * *factor;
  }
  return result;
}

int32_t Table::id(size_t column, int32_t otherwise) const {
  std::string_view value = row_.text(column);
  if (value.ends_with(')')) value.remove_suffix(1);
  if (!value.empty() && value[0] > '9') value.remove_prefix(value.find_last_of(" (") + 1);
  const auto number = parse_decimal(value, mark_of(column) == ',' ? ',' : '.');
  const auto whole = number ? number->scaled(0) : std::nullopt;
  const bool fits = whole && whole->whole >= 0 && whole->whole <= INT32_MAX;
  return fits ? static_cast<int32_t>(whole->whole) : otherwise;
}

Decimal::Rounded Table::time(TimeColumn column) const {
  const auto number = decimal(column.index);
  if (const auto scaled = number ? number->scaled(column.power) : std::nullopt) return *scaled;
  throw BadRow(
      fmt::format("its {} is {}", header_.titles[column.index], number ? "too large" : "missing"));
}

Nanos Table::stamp(TimeColumn column) {
  const auto number = decimal(column.index);
  if (!number) return kNoTime;
  profile_.has_exponent_stamps |= number->exponent + column.power > 3;
  const auto scaled = number->scaled(column.power);
  if (!scaled) throw BadRow(fmt::format("its {} is too large", header_.titles[column.index]));
  return scaled->whole;
}

void Table::add(const Task& task) {
  if (const char* fault = profile_.add(task)) throw BadRow(fault);
}

}  // namespace opgauge
