#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/log.h"

namespace opgauge {

/// A store that a run can do without. At its first failure it warns and closes.
template <typename Store>
class Dispensable {
 public:
  /// `loss` ends the warning.
  Dispensable(Log log, std::string loss) : log_(std::move(log)), loss_(std::move(loss)) {}

  bool is_open() const { return store_.has_value(); }

  template <typename... Arguments>
  void open(const Arguments&... arguments) {
    attempt([&] { store_.emplace(arguments...); });
  }

  /// Calls `action` with the store, if that is open.
  template <typename Action>
  void use(const Action& action) {
    if (store_) attempt([&] { action(*store_); });
  }

 private:
  template <typename Action>
  void attempt(const Action& action) {
    try {
      action();
    } catch (const std::runtime_error& error) {
      log_(LogLevel::kWarning, error.what() + ("; " + loss_));
      store_.reset();
    }
  }

  Log log_;
  std::string loss_;
  std::optional<Store> store_;
};

}  // namespace opgauge
