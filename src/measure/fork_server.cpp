#include "measure/fork_server.h"

#include <sys/prctl.h>

#include "base/text.h"

namespace opgauge {

ForkServer::ForkServer(Command command) {
  // Only a parent can await a stop. The server orphans its workers, and so they pass to us.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  Link channel = make_channel();
  command.descriptors.insert(command.descriptors.begin(), channel.theirs.get());
  try {
    server_ = std::make_unique<WorkerProcess>(std::move(channel.ours),
                                              std::make_unique<ChildProcess>(command, kOutputKept),
                                              Activities{});
  } catch (const std::system_error& error) {
    throw Fault(Status::kUnsupported, std::string("needs Python: ") + error.what());
  }
}

std::unique_ptr<Worker> ForkServer::start_worker(const std::string& role,
                                                 const SharedMemory* memory) {
  constexpr Seconds kImportLimit{600};
  const std::scoped_lock lock(mutex_);
  if (fault_) throw Fault(*fault_);
  Link channel = make_channel();
  Link output = make_output_pipe();
  std::vector descriptors{output.theirs.get(), channel.theirs.get()};
  if (memory != nullptr) descriptors.push_back(memory->descriptor());
  try {
    const auto pid =
        parse_integer(trim(server_->exchange(role, descriptors, kImportLimit, "while starting")));
    if (!pid || *pid <= 1) throw Fault(Status::kFailed, "could not fork");
    return std::make_unique<WorkerProcess>(
        std::move(channel.ours),
        std::make_unique<ChildProcess>(static_cast<pid_t>(*pid), std::move(output.ours),
                                       kOutputKept),
        Activities{"while loading", "in a call", "while ending"});
  } catch (const Fault& fault) {
    fault_ = Fault(Status::kFailed, std::string("Python ") + fault.what());
    throw Fault(*fault_);
  }
}

}  // namespace opgauge
