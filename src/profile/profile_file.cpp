#include "profile/profile_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "profile/readers/json_text.h"
#include "profile/readers/readers.h"

namespace opgauge {

struct ProfileFormat {
  std::string_view name;
  Vendor vendor;
  std::string_view signs;  ///< Columns or tables that it has, with spaces between.
  void (*read_table)(Table&, Profile&) = nullptr;
  void (*read_database)(SqliteFile&, Profile&) = nullptr;
  std::string_view unless;  ///< A column that it lacks.
};

namespace {

using enum Vendor;

/// Those that say more about a run come first.
constexpr std::array<ProfileFormat, 19> kFormats{{
    {"ascend-kernel-details", kAscend, "name accelerator_core duration", read_ascend_table},
    {"ascend-op-summary", kAscend, "op_name task_duration", read_ascend_table},
    {"ascend-db", kAscend, "TASK STRING_IDS", nullptr, read_ascend_database},
    {"kineto", kUnknown},
    {"nsys-sqlite", kNvidia, "StringIds", nullptr, read_nsys_database},
    {"nsys-gpu-trace", kNvidia, "start duration corrid grdx name", read_nsys_trace},
    {"rocpd", kAmd, "rocpd_kernel_dispatch", nullptr, read_rocpd},
    {"rocprofv3-kernel-trace", kAmd, "kernel_name start_timestamp end_timestamp agent_id",
     read_rocprof_dispatches, nullptr, "counter_name"},
    {"rocprofv3-counters", kAmd, "kernel_name counter_name dispatch_id", read_rocprof_dispatches},
    {"rocprof-results", kAmd, "kernelname beginns endns", read_rocprof_dispatches},
    {"rocprof-results", kAmd, "kernel_name start_timestamp end_timestamp", read_rocprof_dispatches},
    {"ncu-raw", kNvidia, "id kernel_name process_id", read_ncu_raw, nullptr, "metric_name"},
    {"ncu-details", kNvidia, "id kernel_name metric_name metric_value", read_ncu_metrics},
    {"ncu-summary", kNvidia, "kernel_name invocations metric_name average", read_ncu_metrics},
    {"rocprof-stats", kAmd, "name calls totaldurationns", read_kernel_totals},
    {"nsys-kern-sum", kNvidia, "total_time instances name", read_kernel_totals},
    {"nsys-kern-sum", kNvidia, "total_time instances category operation", read_kernel_totals},
    {"rocprofv3-copies", kAmd, "direction source_agent_id start_timestamp end_timestamp",
     read_rocprof_copies},
    {"rocprofv3-calls", kAmd, "domain function start_timestamp end_timestamp", read_rocprof_calls},
}};

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

const ProfileFormat* format_of_table(const Header& header) {
  for (const ProfileFormat& format : kFormats) {
    if (format.read_table == nullptr ||
        !header.has({format.signs.substr(0, format.signs.find(' '))})) {
      continue;
    }
    const auto is_there = [&](const std::string& field) { return header.has({field}); };
    if (std::ranges::all_of(split(format.signs, ' '), is_there) &&
        (format.unless.empty() || !header.has({format.unless}))) {
      return &format;
    }
  }
  return nullptr;
}

/// For a table that has all but one of a format's columns: which that is.
std::string lacking_column(ByteStream& stream) {
  std::string cause;
  Header::find(stream, [&](const Header& header) {
    for (const ProfileFormat& format : kFormats) {
      std::vector<std::string> lacking = split(format.signs, ' ');
      const size_t wanted = lacking.size();
      std::erase_if(lacking, [&](const std::string& field) { return header.has({field}); });
      if (format.read_table == nullptr || lacking.size() != 1 || wanted < 2) continue;
      cause = fmt::format("it looks like {}, but lacks the column {}", format.name, lacking[0]);
      return true;
    }
    return false;
  });
  return cause;
}

const ProfileFormat* format_of_database(const SqliteFile& file) {
  for (const ProfileFormat& format : kFormats) {
    const auto is_there = [&](const std::string& table) { return file.has(table); };
    if (format.read_database != nullptr &&
        std::ranges::all_of(split(format.signs, ' '), is_there)) {
      return &format;
    }
  }
  return nullptr;
}

bool is_trace(ByteStream& stream) {
  constexpr size_t kEventsWithin = 4 << 20;
  const size_t first = skip_space(stream.window(), 0);
  if (stream.window().substr(first).starts_with('[')) {
    return stream.window().substr(skip_space(stream.window(), first + 1)).starts_with('{') &&
           contains(stream.window(), "\"ph\"");
  }
  if (!stream.window().substr(first).starts_with('{')) return false;
  while (!contains(stream.window(), "\"traceEvents\"")) {
    if (stream.window().size() > kEventsWithin || !stream.extend()) return false;
  }
  return true;
}

/// rocprof's statistics of calls have the header of those of kernels; only the name tells.
bool holds_host_statistics(const std::string& path) {
  const std::string name = lowercase(path.substr(path.rfind('/') + 1));
  return std::ranges::any_of(
      std::array{"api_stats", "hip_stats", "hsa_stats", "domain_stats", "copy_stats", "roctx_stats",
                 "marker_stats", "allocation_stats", "memory_stats"},
      [&](const char* sign) { return contains(name, sign); });
}

}  // namespace

ProfileFile::ProfileFile(const std::string& path, std::function<void(int64_t)> on_read)
    : path_(path), stream_(path, std::move(on_read)) {
  recognise();
}

void ProfileFile::recognise() {
  if (stream_.window().starts_with("SQLite format 3")) {
    database_ = std::make_unique<SqliteFile>(path_, stream_);
    format_ = format_of_database(*database_);
  } else if (is_trace(stream_)) {
    format_ = &*std::ranges::find(kFormats, "kineto", &ProfileFormat::name);
  } else {
    header_ = Header::find(stream_, [&](const Header& header) {
      format_ = format_of_table(header);
      return format_ != nullptr;
    });
    if (format() == "rocprof-stats" && holds_host_statistics(path_)) format_ = nullptr;
  }
}

std::string_view ProfileFile::format() const { return format_ != nullptr ? format_->name : ""; }

size_t ProfileFile::preference() const { return format_ - kFormats.data(); }

bool ProfileFile::is_companion() const {
  return format() == "rocprofv3-copies" || format() == "rocprofv3-calls";
}

std::string ProfileFile::why_unknown() {
  const std::string_view head = stream_.window();
  if (database_) return "it is an SQLite database, but not of msprof, Nsight Systems or rocprofv3";
  if (!stream_.damage().empty()) return stream_.damage();
  if (trim(head).empty()) return "it is empty: the profiler failed, or has not finished";
  if (header_) return "by its name it holds statistics of the host's calls, and not of kernels";
  if (head.starts_with("NVR")) {
    return "it is an Nsight Compute report; convert it with: ncu --import REPORT --csv --page raw";
  }
  if (head.starts_with("NVIDIA Tegra Profiler Report")) {
    return "it is an Nsight Systems report; convert it with: nsys export --type sqlite REPORT";
  }
  if (head.starts_with("PK\3\4"))
    return "it is a zip archive or a workbook; unpack it, or save it as CSV";
  if (trim(head).starts_with('{')) return "it is JSON, but has no traceEvents";
  if (std::string cause = lacking_column(stream_); !cause.empty()) return cause;
  if (contains(stream_.window(), "\"traceEvents\""))
    return "it holds a trace, but does not start with its '{'";
  return "it is no profile that opgauge knows: no line has the columns of msprof's op_summary or "
         "kernel_details, of rocprof, of Nsight Systems or of Nsight Compute";
}

void ProfileFile::read(Profile& profile) {
  if (format_ == nullptr) throw InputError(why_unknown());
  profile.files.push_back(path_);
  if (profile.format.empty()) {
    profile.format = format_->name;
    profile.vendor = format_->vendor;
  }
  if (database_) {
    format_->read_database(*database_, profile);
  } else if (header_) {
    Table table(stream_, *header_, profile);
    format_->read_table(table, profile);
  } else {
    read_kineto(stream_, profile);
  }
  if (!stream_.damage().empty()) {
    profile.warn("cut-short", fmt::format("Only the start was read: {}", stream_.damage()));
  }
}

}  // namespace opgauge
