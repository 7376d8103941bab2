#include "tune/restriction.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"

namespace opgauge::tune {
namespace {

Expression parsed(const Restriction::Source& source) {
  try {
    return Expression(source.text, Expression::Logic::kPython);
  } catch (const InputError& error) {
    throw InputError(source.place + error.what());
  }
}

}  // namespace

Restriction::Restriction(const Source& source, const Axes& axes)
    : place_(source.place), expression_(parsed(source)) {
  try {
    for (const std::string& name : expression_.names()) {
      const size_t axis = operands_.emplace_back(operand_for(name, axes)).axis;
      if (std::ranges::count(axes_, axis) == 0) axes_.push_back(axis);
    }
    expression_.check_types([&](const std::string& name) {
      return std::ranges::find(operands_, name, &Operand::name)->texts != nullptr;
    });
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", title(), error.what()));
  }
  if (axes_.empty()) axes_.push_back(0);  // A constant must be tested somewhere.
}

Restriction::Operand Restriction::operand_for(const std::string& name, const Axes& axes) {
  const std::vector<Parameter>& parameters = axes.parameters();
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  if (found == parameters.end()) {
    throw InputError(unknown_name("parameter", name, names_of(parameters)));
  }
  const auto parameter = static_cast<size_t>(found - parameters.begin());
  Operand operand{name, parameter, axes.axis_of(parameter)};
  if (std::ranges::any_of(found->values, [](const auto& value) { return !number_of(value); })) {
    operand.texts = std::make_shared<Texts>();
  }
  for (size_t choice = 0; choice < axes.choices(operand.axis); ++choice) {
    const std::string& value = found->values[axes.value_at(parameter, choice)];
    operand.numbers.push_back(operand.texts ? operand.texts->intern(value)
                                            : number_of(value).value_or(kUnknown));
  }
  return operand;
}

std::vector<int8_t> Restriction::test(const Choices& choices, size_t rows) const {
  if (rows == 0) return {};
  std::map<std::string, Column> columns;
  for (const Operand& operand : operands_) {
    columns[operand.name] = {
        .numbers = operand.numbers, .index = choices[operand.axis], .texts = operand.texts.get()};
  }
  return expression_
      .evaluate(rows, [&](const std::string& name) -> const Column& { return columns.at(name); })
      .as_truths(rows);
}

std::string Restriction::title() const {
  return fmt::format("{}the restriction '{}'", place_, clipped(expression_.source(), 200));
}

std::string Restriction::values_at(const Choices& choices, size_t row, const Axes& axes) const {
  std::vector<std::string> pairs;
  pairs.reserve(operands_.size());
  for (const Operand& operand : operands_) {
    const uint16_t value = axes.value_at(operand.parameter, choices[operand.axis][row]);
    pairs.push_back(operand.name + "=" + axes.parameters()[operand.parameter].values[value]);
  }
  return join(pairs, ", ");
}

}  // namespace opgauge::tune
