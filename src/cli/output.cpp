#include "cli/output.h"

#include <unistd.h>

#include "base/files.h"
#include "cli/terminal.h"

namespace opgauge::cli {
namespace {

void print(const std::string& report) {
  if (!write_all(STDOUT_FILENO, report)) throw_errno("cannot write to standard output");
}

}  // namespace

void Destination::choose_file(const std::string& path) {
  if (path == "-") return;
  check_writable(path);
  file_ = path;
}

bool Destination::takes_colour() const {
  return !file_ && is_terminal(STDOUT_FILENO) && !environment_variable("NO_COLOR");
}

bool Destination::can_be_rewritten() const { return file_ && !is_stream(*file_); }

void Destination::write_final(const std::string& report) const {
  if (!file_) {
    print(report);
    return;
  }
  try {
    write_file(*file_, report);
  } catch (const InputError& error) {
    print(report);
    throw InputError(std::string(error.what()) + "; the report went to standard output instead");
  }
}

void Destination::write_draft(const std::string& report) const {
  try {
    if (file_) write_file(*file_, report);
  } catch (const InputError&) {
    return;
  }
}

}  // namespace opgauge::cli
