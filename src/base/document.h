#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace opgauge {

/// A text file that a user wrote, as UTF-8 with "\n" for every line ending. A byte order mark says
/// how it is encoded. Throws InputError, naming the file, also if it is longer than `most_bytes`.
std::string read_document(const std::filesystem::path& path, int64_t most_bytes);

}  // namespace opgauge
