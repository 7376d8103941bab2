#pragma once

#include <string_view>

#include "profile/profile.h"

// One function for each format; profile_file.cpp says which file is which. Each adds to the
// profile, and throws InputError without the file's name.

namespace opgauge {

class ByteStream;
class SqliteFile;
class Table;

void read_ascend_table(Table& table, Profile& profile);
void read_ascend_database(SqliteFile& file, Profile& profile);

void read_kineto(ByteStream& stream, Profile& profile);

void read_rocprof_dispatches(Table& table, Profile& profile);
void read_rocprof_copies(Table& table, Profile& profile);
void read_rocprof_calls(Table& table, Profile& profile);
void read_rocpd(SqliteFile& file, Profile& profile);

void read_nsys_database(SqliteFile& file, Profile& profile);
void read_nsys_trace(Table& table, Profile& profile);

void read_ncu_metrics(Table& table, Profile& profile);
void read_ncu_raw(Table& table, Profile& profile);

/// rocprof's statistics, or Nsight Systems' summary of kernels.
void read_kernel_totals(Table& table, Profile& profile);

/// A copy or a fill, with the direction that its name gives in any vendor's words.
Task copy_named(std::string_view name, Profile& profile);

/// "[[8, 16], []]" as "8,16;", and likewise a JSON list of texts. A list of tensors is one entry,
/// with '|' between them.
void flatten_list(std::string_view json, std::string& flat);

/// Ascend puts quotes around shapes, and "N/A" for what it does not know.
TextId intern_ascend_text(std::string_view text, Profile& profile);

/// For the latest task, a collective, from the times at which it moved data.
void set_peer_wait(Profile& profile, std::vector<std::pair<Nanos, Nanos>> transfers);

/// The counters that say how a kernel was launched.
struct LaunchCounters {
  explicit LaunchCounters(Profile& profile)
      : blocks(profile.counter("blocks")),
        block_threads(profile.counter("block_threads")),
        registers(profile.counter("registers")),
        shared_bytes(profile.counter("shared_bytes")),
        bytes(profile.counter("bytes")) {}

  Counter* blocks;
  Counter* block_threads;
  Counter* registers;
  Counter* shared_bytes;
  Counter* bytes;
};

}  // namespace opgauge
