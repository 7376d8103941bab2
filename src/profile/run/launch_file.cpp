#include "profile/run/launch_file.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstdlib>

#include "base/error.h"
#include "base/files.h"

namespace opgauge {

LaunchFile::Folder::Folder() {
  // Not under TMPDIR: the path must be plain, and short enough for a socket.
  std::string name = "/tmp/opgauge-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw_errno("cannot make a folder in /tmp");
  path = name;
}

LaunchFile::Folder::~Folder() {
  std::error_code error;
  std::filesystem::remove_all(path, error);
}

LaunchFile::LaunchFile(const std::vector<std::string>& command, int memory) {
  std::vector<std::string> fields(2);
  if (memory >= 0) {
    fields = {folder_.path / "channel", fmt::format("/proc/{}/fd/{}", getpid(), memory)};
    sockaddr_un address{.sun_family = AF_UNIX};
    fields[0].copy(address.sun_path, sizeof(address.sun_path) - 1);
    listener_ = Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (!listener_.is_open() ||
        bind(listener(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
        listen(listener(), 1) != 0) {
      throw_errno("cannot listen for a worker");
    }
  }
  fields.insert(fields.end(), command.begin(), command.end());
  std::string content;
  for (const std::string& field : fields) content.append(field).push_back('\0');
  write_file(path(), content);
}

Descriptor LaunchFile::accept() const {
  return Descriptor(accept4(listener(), nullptr, nullptr, SOCK_CLOEXEC));
}

}  // namespace opgauge
