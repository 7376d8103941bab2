#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "advise/fields.h"
#include "base/expression.h"

namespace opgauge {

/// Text with fields in braces: "{tflops} TFLOP/s, {roofline_share:%} of the peak".
struct Sentence {
  struct Part {
    std::string text;
    std::string field;
    std::string style;
  };

  Sentence() = default;

  /// Throws InputError.
  explicit Sentence(std::string_view text);

  std::string source;
  std::vector<Part> parts;
};

enum class ClauseKind : uint8_t { kField, kCondition, kRule };

/// A field, a condition or a rule. Each is a named expression, and may use any of the others.
struct Clause {
  ClauseKind kind;
  std::string id;
  std::string place;  ///< "FILE: line N".
  Expression expression{"0"};
  std::string about;
  std::string collect;
  bool is_aggregate = false;  ///< A field that the report gives for each device.

  std::string type;                   ///< A condition's.
  std::optional<Expression> measure;  ///< What a condition compares, if it is a whole profile's.

  bool is_enabled = true;
  std::vector<std::string> vendors;  ///< Empty for all.
  std::vector<std::string> msprof_rules;
  std::optional<Expression> recoverable;
  double least_share = 0.005;
  Sentence evidence;
  std::string estimate;
  std::string advice;
  bool is_raced = false;  ///< Another kernel may mend it, so its finding names a comparison.

  /// Those that its expressions read.
  std::vector<std::string> names() const;
};

/// Adds a file's definitions to `clauses`. One with an id that is there changes the keys that
/// it gives. Throws InputError, with the line.
void read_rule_file(const std::string& path, std::vector<Clause>& clauses);

class Rulebook {
 public:
  /// Later files override earlier ones. Throws InputError, with the file and the line.
  explicit Rulebook(const std::vector<std::string>& files);

  const std::vector<Clause>& clauses() const { return clauses_; }
  const Clause* find(const std::string& name) const;
  static const BuiltinField* find_builtin(const std::string& name);

  /// The names that a definition reads, directly or through others.
  const std::set<std::string>& reach_of(const Clause& clause) const { return reach_.at(clause.id); }

  /// What its values rest on.
  uint8_t bases_of(const Clause& clause) const;

  bool reads_counter(const std::string& field) const;

 private:
  void check(const Clause& clause) const;
  void trace(const Clause& clause, std::vector<std::string>& path);

  std::vector<Clause> clauses_;
  std::map<std::string, size_t> positions_;
  std::map<std::string, std::set<std::string>> reach_;
  std::map<std::string, size_t> depths_;
  std::set<std::string> counters_;
};

}  // namespace opgauge
