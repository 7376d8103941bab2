#include "tensile/call_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/byte_stream.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/wording.h"
#include "tensile/file_kind.h"
#include "tensile/logged_call.h"

namespace opgauge::tensile {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kLongestLine = 1 << 20;
constexpr size_t kMostProblems = 200'000;
constexpr size_t kMostComplaints = 10;

class Tally {
 public:
  void add(const Problem& problem) {
    const auto [place, is_new] =
        places_.try_emplace({problem.type, problem.size}, problems_.size());
    if (is_new) {
      problems_.push_back(problem);
    } else {
      int64_t& calls = problems_[place->second].calls;
      calls = std::min(calls + problem.calls, INT64_MAX / 2);
    }
    if (problems_.size() > kMostProblems) throw InputError("more than 200,000 distinct problems");
  }

  std::vector<Problem> take() { return std::move(problems_); }

 private:
  std::vector<Problem> problems_;
  std::map<std::pair<ProblemType, GemmSize>, size_t> places_;
};

/// Where the next "hipblaslt-bench" or "rocblas-bench" with options ends.
size_t end_of_program(std::string_view text, size_t from) {
  constexpr std::string_view kEnding = "-bench";
  for (size_t at = text.find(kEnding, from); at != kNowhere; at = text.find(kEnding, at + 1)) {
    const std::string_view before = text.substr(0, at);
    const size_t end = at + kEnding.size();
    if ((before.ends_with("hipblaslt") || before.ends_with("rocblas")) &&
        trim(text.substr(end)).starts_with('-')) {
      return end;
    }
  }
  return kNowhere;
}

bool names_a_call(std::string_view text) {
  const auto has = [&](std::string_view word) { return text.find(word) != kNowhere; };
  return has("rocblas_function") || (has("function") && has("matmul")) || has("call_count") ||
         (has("transA") && has("a_type"));
}

/// Joins lines into statements, and counts the calls in them.
class LogReader {
 public:
  explicit LogReader(Tally& tally) : tally_(tally) {}

  void read_line(std::string_view line) {
    ++line_;
    const std::string_view text = trim(line);
    if (text.empty() || text.starts_with('#')) return;
    const bool is_indented = line[0] == ' ' || line[0] == '\t';
    if (statement_.ends_with('\\')) {
      statement_.back() = ' ';
    } else if (is_open_ && is_indented && !text.starts_with("- ")) {
      // A profile that a YAML library saved again has a line for each field, or wraps.
      statement_ += statement_.find('{') == kNowhere ? ", " : " ";
    } else {
      finish();
      first_line_ = line_;
    }
    statement_ += text;
    if (statement_.size() > kLongestLine) refuse_length();
    is_open_ = statement_.starts_with("- ") && !statement_.ends_with('}');
  }

  [[noreturn]] void refuse_length() const {
    throw InputError(fmt::format("line {}: longer than 1 MiB", line_ + 1));
  }

  void finish() {
    // Most lines of a long log repeat an earlier one.
    constexpr size_t kMostRemembered = 4096;
    if (const auto known = remembered_.find(statement_); known != remembered_.end()) {
      count(known->second);
    } else if (const auto only = read_statement(); only && remembered_.size() < kMostRemembered) {
      remembered_.emplace(statement_, *only);
    }
    statement_.clear();
  }

  void report(const std::string& path, Warnings& warnings) const {
    if (calls_ == 0) {
      throw InputError(
          complaints_.empty()
              ? "it has no GEMM call; record a log with HIPBLASLT_LOG_MASK=32 or 64, or with "
                "ROCBLAS_LAYER=2 or 4"
              : complaints_.front() + "; no call of this log can be used");
    }
    for (const std::string& complaint : complaints_) {
      warnings.push_back(fmt::format("{}: {}; the call is left out", path, complaint));
    }
    if (const int64_t more = unusable_ - std::ssize(complaints_); more > 0) {
      warnings.push_back(fmt::format("{}: left out {}", path, count_text(more, "more such call")));
    }
    if (others_ > 0) {
      warnings.push_back(
          fmt::format("{}: left out {} of other functions", path, count_text(others_, "line")));
    }
  }

 private:
  /// Gives the call if the statement is exactly one.
  std::optional<Problem> read_statement() {
    const std::string_view text = statement_;
    std::optional<Problem> last;
    int found = 0;
    for (size_t at = end_of_program(text, 0); at != kNowhere; ++found) {
      const size_t next = end_of_program(text, at);
      const bool is_rocblas = text.substr(0, at).ends_with("rocblas-bench");
      last = attempt([&] { return read_bench_command(text.substr(at, next - at), is_rocblas); });
      at = next;
    }
    if (found > 0 || !names_a_call(text)) return found == 1 ? last : std::nullopt;
    if (text.starts_with("- ") && text.find('{') == kNowhere) {
      return attempt([&] { return read_profile_record(text.substr(2)); });
    }
    for (size_t open = text.find('{'); open != kNowhere; ++found) {
      const size_t close = text.find_first_of("{}", open + 1);
      last = attempt([&] {
        if (close == kNowhere || text[close] != '}') throw InputError("the record is cut short");
        return read_profile_record(text.substr(open + 1, close - open - 1));
      });
      open = text.find('{', close);
    }
    return found == 1 ? last : std::nullopt;
  }

  template <typename Read>
  std::optional<Problem> attempt(const Read& read) {
    std::optional<Problem> problem;
    try {
      problem = read();
    } catch (const InputError& error) {
      if (++unusable_ <= static_cast<int64_t>(kMostComplaints)) {
        complaints_.push_back(fmt::format("line {}: {}", first_line_, clipped(error.what(), 160)));
      }
      return std::nullopt;
    }
    if (problem) count(*problem);
    others_ += problem ? 0 : 1;
    return problem;
  }

  void count(const Problem& problem) {
    tally_.add(problem);
    ++calls_;
  }

  Tally& tally_;
  std::string statement_;
  bool is_open_ = false;
  int64_t line_ = 0;
  int64_t first_line_ = 0;
  int64_t calls_ = 0;
  int64_t unusable_ = 0;
  int64_t others_ = 0;
  std::vector<std::string> complaints_;
  std::unordered_map<std::string, Problem> remembered_;
};

void read_lines(ByteStream& stream, LogReader& reader) {
  bool has_more = true;
  while (has_more || !stream.window().empty()) {
    const std::string_view window = stream.window();
    const size_t end = std::min(window.find('\n'), window.size());
    const size_t length = std::min(window.substr(0, end).find('\r'), end);
    if (has_more && length + 1 >= window.size()) {
      if (length > kLongestLine) reader.refuse_length();
      throw_if_interrupted();
      has_more = stream.extend();
      continue;
    }
    reader.read_line(window.substr(0, length));
    stream.consume(std::min(length + (length + 1 == end ? 2 : 1), window.size()));
  }
  reader.finish();
}

}  // namespace

std::vector<Problem> read_call_logs(const std::vector<std::string>& paths, Warnings& warnings) {
  Tally tally;
  for (const std::string& path : paths) {
    try {
      ByteStream stream(path);
      stream.fill(kLongestLine);
      require_kind(FileKind::kLog, stream.window());
      LogReader reader(tally);
      read_lines(stream, reader);
      reader.report(path, warnings);
      if (!stream.damage().empty())
        warnings.push_back(fmt::format("{}: {}", path, stream.damage()));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", path, error.what()));
    }
  }
  return tally.take();
}

}  // namespace opgauge::tensile
