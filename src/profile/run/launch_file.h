#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace opgauge {

/// Gets a command past a profiler that would split its words or close its descriptors. The profiler
/// starts `opgauge-launcher` with the path of a private file that holds them.
class LaunchFile {
 public:
  /// With `memory`, the command is a worker: it gets a channel to us, and that descriptor. Throws
  /// std::system_error or InputError.
  explicit LaunchFile(const std::vector<std::string>& command, int memory = -1);
  LaunchFile(const LaunchFile&) = delete;
  LaunchFile& operator=(const LaunchFile&) = delete;

  std::filesystem::path path() const { return folder_.path / "command"; }

  /// It can be read once the worker has connected.
  int listener() const { return listener_.get(); }
  Descriptor accept() const;

 private:
  struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::filesystem::path path;
  };

  Folder folder_;
  Descriptor listener_;
};

}  // namespace opgauge
