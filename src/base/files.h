#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opgauge {

/// The file's content, or nothing if it cannot be read.
std::optional<std::string> read_file(const std::filesystem::path& path);

/// Writes everything to a descriptor. On failure returns false and leaves the cause in errno.
bool write_all(int fd, std::string_view content);

/// Whether the path is a pipe, a device or an open descriptor, which cannot be replaced.
bool is_stream(const std::filesystem::path& path);

/// Throws the InputError that write_file would, without touching the file.
void check_writable(const std::filesystem::path& path);

/// Replaces the file in one step, so that it is whole or unchanged. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view content);

/// Throws InputError, with the nearest name, unless that is a file.
void require_file(std::string_view kind, const std::filesystem::path& file);

/// The NAME=VALUE entries of the environment, sorted: those that start with one of `starts`, or
/// with `matching` false all the others.
std::vector<std::string> environment_entries(std::initializer_list<std::string_view> starts,
                                             bool matching = true);

/// An environment variable that is set and not empty.
std::optional<std::string> environment_variable(const std::string& name);

}  // namespace opgauge
