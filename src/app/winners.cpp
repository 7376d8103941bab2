#include "app/winners.h"

#include <fmt/core.h>

#include <array>

#include "app/installation.h"
#include "app/survey.h"
#include "base/files.h"
#include "base/hash.h"
#include "store/tuning_store.h"

namespace opgauge {

std::filesystem::path store_folder(const CompareRequest& request) {
  const std::string& chosen = request.cache.directory;
  return chosen.empty() ? cache_directory() : std::filesystem::path(chosen);
}

std::string machine_key(const CompareRequest& request, const Environment& environment) {
  return fmt::format("{}\n{}\n{}\n{} {} {} {}\n{}\n{}", host_name(), environment.cpu,
                     environment.isa, environment.cores, environment.threads,
                     environment.cpus.size(), request.timing.cold_cache, environment.device,
                     environment.device_name.value_or(""));
}

const std::string& native_build() {
  static const std::string digest =
      digest_of(read_file(support_directory() / "native.so").value_or("") +
                read_file(support_directory() / "native_cuda.so").value_or(""));
  return digest;
}

Winners::Winners(const CompareRequest& request, const Environment& environment, Log log)
    : request_(request), machine_(machine_key(request, environment)), log_(std::move(log)) {}

std::optional<Settings> Winners::find(const Signature& signature) {
  try {
    const std::filesystem::path folder = store_folder(request_);
    if (TuningStore::stamp_in(folder).empty()) return std::nullopt;
    auto winner = TuningStore(folder).winner_for(key_of(signature));
    if (winner && winner->build == native_build()) return std::move(winner->parameters);
  } catch (const std::runtime_error& error) {
    log_(LogLevel::kWarning, fmt::format("{}; native runs untuned", error.what()));
  }
  return std::nullopt;
}

bool Winners::keep(const Signature& signature, const Settings& parameters) {
  try {
    TuningStore(store_folder(request_)).set_winner(key_of(signature), {native_build(), parameters});
    return true;
  } catch (const std::runtime_error& error) {
    log_(LogLevel::kWarning, fmt::format("{}; the winner is not stored", error.what()));
    return false;
  }
}

std::string Winners::key_of(const Signature& signature) const {
  return digest_of(fmt::format("{}\n{}\n{}\n{}", machine_, signature.op, signature.shape,
                               info(signature.dtype).name));
}

}  // namespace opgauge
