#include "shared_memory.h"

#include <cstring>

#include "fault.h"

namespace opgauge::cuda {

std::span<SharedMemory::Cell> SharedMemory::cells_at(int offset, int bytes) {
  require(bytes % 4 == 0, "only whole words of shared memory are emulated");
  require(offset >= 0 && (offset + bytes) / 4 <= std::ssize(cells_), "outside shared memory");
  require(offset % bytes == 0, "misaligned in shared memory");
  return std::span(cells_).subspan(offset / 4, bytes / 4);
}

bool SharedMemory::races(Access earlier, int thread) const {
  return earlier.epoch == epoch_ && earlier.thread != thread;
}

void SharedMemory::read(int thread, int offset, int bytes, void* to) {
  auto* next = static_cast<char*>(to);
  for (Cell& cell : cells_at(offset, bytes)) {
    require(!cell.is_awaited, "reads a copy that nobody has waited for");
    require(!races(cell.written, thread), "reads what another thread wrote since the last barrier");
    cell.read = {races(cell.read, thread) ? kSeveral : thread, epoch_};
    std::memcpy(next, &cell.bits, 4);
    next += 4;
  }
}

void SharedMemory::write(int thread, int offset, int bytes, const void* from) {
  const auto* next = static_cast<const char*>(from);
  for (Cell& cell : cells_at(offset, bytes)) {
    require(!cell.is_awaited, "overwrites a copy that nobody has waited for");
    require(!races(cell.written, thread) && !races(cell.read, thread),
            "overwrites what another thread used since the last barrier");
    cell.written = {thread, epoch_};
    std::memcpy(&cell.bits, next, 4);
    next += 4;
  }
}

void SharedMemory::start_copy(int thread, int offset, int bytes, const void* from) {
  write(thread, offset, bytes, from);
  for (Cell& cell : cells_at(offset, bytes)) cell.is_awaited = true;
}

void SharedMemory::finish_copy(int offset, int bytes) {
  for (Cell& cell : cells_at(offset, bytes)) {
    cell.is_awaited = false;
    cell.written.epoch = epoch_;
  }
}

}  // namespace opgauge::cuda
