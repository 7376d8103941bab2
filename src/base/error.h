#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace opgauge {

/// The user's mistake: bad input or usage. The message names the place and the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws the failure of the system call that was just made.
[[noreturn]] inline void throw_errno(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), action);
}

}  // namespace opgauge
