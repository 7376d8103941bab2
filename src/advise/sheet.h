#pragma once

#include <map>
#include <string>

#include "advise/rulebook.h"
#include "advise/study.h"

namespace opgauge {

/// The fields, conditions and rules of one device, each worked out when it is first asked for.
class Sheet {
 public:
  Sheet(const Study& study, const Rulebook& rulebook) : study_(study), rulebook_(rulebook) {}

  const Column& operator[](const std::string& name);
  Column evaluate(const Expression& expression);

  /// Whether no row has a value.
  bool lacks(const std::string& name);

  const Study& study() const { return study_; }
  size_t rows() const { return study_.device.tasks.size(); }

  /// Whether the rule is switched on, and meant for this vendor.
  bool applies(const Clause& rule) const;

 private:
  Column compute(const std::string& name);

  const Study& study_;
  const Rulebook& rulebook_;
  Texts texts_;
  std::map<std::string, Column> columns_;
};

}  // namespace opgauge
