// opgauge-launcher FILE: becomes the command in a LaunchFile. Its fields end in a zero byte: the
// channel's socket and the memory's path, both empty unless it is a worker, then the command.

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#include "worker/protocol.h"

namespace {

bool connect_worker(const std::string& socket_path, const std::string& memory_path) {
  constexpr int kOutOfTheWay = 64;
  sockaddr_un address{.sun_family = AF_UNIX};
  socket_path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  const auto moved = [](int descriptor) {
    return descriptor < 0 ? descriptor : fcntl(descriptor, F_DUPFD_CLOEXEC, kOutOfTheWay);
  };
  const int channel = moved(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int memory = moved(open(memory_path.c_str(), O_RDWR | O_CLOEXEC));
  return channel >= 0 && memory >= 0 &&
         connect(channel, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 &&
         dup2(channel, opgauge::kChannelDescriptor) >= 0 &&
         dup2(memory, opgauge::kMemoryDescriptor) >= 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> fields;
  std::ifstream file(argc == 2 ? argv[1] : "");
  for (std::string field; std::getline(file, field, '\0');) fields.push_back(field);
  file.close();
  if (fields.size() < 3) {
    std::fputs("opgauge-launcher is started by opgauge, not by hand\n", stderr);
    return 2;
  }
  std::vector<char*> words(fields.size() - 1);
  for (size_t i = 2; i < fields.size(); ++i) words[i - 2] = fields[i].data();
  if (fields[0].empty() || connect_worker(fields[0], fields[1]))
    execvp(fields[2].c_str(), words.data());
  std::perror(fields[2].c_str());
  return 127;
}
