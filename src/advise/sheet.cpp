#include "advise/sheet.h"

#include <algorithm>
#include <cmath>

#include "base/interrupt.h"

namespace opgauge {

// NOLINTBEGIN(misc-no-recursion): the rulebook has refused cycles and deep chains.
const Column& Sheet::operator[](const std::string& name) {
  const auto known = columns_.find(name);
  return known != columns_.end() ? known->second
                                 : columns_.emplace(name, compute(name)).first->second;
}

Column Sheet::evaluate(const Expression& expression) {
  throw_if_interrupted();
  return expression.evaluate(
      rows(), [this](const std::string& name) -> const Column& { return (*this)[name]; });
}

Column Sheet::compute(const std::string& name) {
  if (const Clause* clause = rulebook_.find(name)) {
    return applies(*clause) ? evaluate(clause->expression) : Column{.uniform = 0};
  }
  if (const BuiltinField* field = Rulebook::find_builtin(name))
    return field->compute(study_, texts_);
  return counter_column(study_.device, field_name(name));
}
// NOLINTEND(misc-no-recursion)

bool Sheet::lacks(const std::string& name) {
  const Column& column = (*this)[name];
  for (size_t row = 0; row < (column.is_uniform() ? 1 : rows()); ++row) {
    if (!std::isnan(column[row])) return false;
  }
  return true;
}

bool Sheet::applies(const Clause& rule) const {
  const std::string_view vendor = kVendorNames[static_cast<size_t>(study_.device.profile->vendor)];
  return rule.is_enabled && (rule.vendors.empty() || std::ranges::count(rule.vendors, vendor) > 0);
}

}  // namespace opgauge
