#include "cli/serve.h"

#include <unistd.h>

#include <memory>

#include "app/installation.h"
#include "base/error.h"
#include "base/process.h"
#include "base/values.h"
#include "cli/config_options.h"
#include "cli/values.h"

namespace opgauge::cli {
namespace {

using enum Option::Kind;
using Text = const std::string&;

[[noreturn]] void become_server(std::vector<std::string> words) {
  const std::string program = support_directory() / "opgauge-server";
  if (access(program.c_str(), X_OK) != 0)
    throw InputError("this opgauge has no server, as it was built without cpp-httplib");
  words.insert(
      words.begin(),
      {program, "serve", "--program=" + std::filesystem::read_symlink("/proc/self/exe").string()});
  become(words);
}

std::vector<Option> server_options(serve::Options& options) {
  return {
      {kOnce, "--host", "NAME", "Where to listen (default: localhost)",
       [&](Text host) { options.config.api.host = host; }},
      {kOnce, "--port", "N", "0 takes any that is free (default: 8080)",
       [&](Text port) { options.config.api.port = read_integer(port, 0, 65535); }},
      {kOnce, "--token", "TEXT",
       "What clients must show (default: OPGAUGE_TOKEN; beyond loopback, a new one)",
       [&](Text token) { options.token = token; }},
      {kRepeated, "--allow-host", "NAME", "Another name that clients reach it by",
       [&](Text name) { options.allowed_hosts.push_back(name); }},
      {kRepeated, "--impl", "[LABEL=]WHAT", "Offer this implementation too, as compare takes it",
       [&](Text what) { options.implementations.push_back(read_implementation(what)); }},
      {kOnce, "--state-dir", "FOLDER",
       "Where jobs are kept (default: one for each working directory)",
       [&](Text folder) { options.state_folder = folder; }},
      {kOnce, "--max-upload", "SIZE", "The largest profile (default: 512M)",
       [&](Text size) { options.most_upload_bytes = read_size(size); }},
      {kOnce, "--max-queue", "N", "The most jobs that may wait (default: 100)",
       [&](Text count) { options.most_waiting = read_integer(count, 1, 100'000); }},
      {kOnce, "--run", "ID", "The printed address opens this run of the history",
       [&](Text id) { options.first_run = read_integer(id, 1, INT64_MAX); }},
      {kOnce, "--program", "FILE", "The opgauge that runs the jobs (default: this one)",
       [&](Text file) { options.program = file; }},
  };
}

}  // namespace

Command serve_command_with(const std::function<void(const serve::Options&)>& run) {
  const auto options = std::make_shared<serve::Options>();
  Command command{
      .name = "serve",
      .summary = "Offer a web page and a JSON API for comparisons, profiles and the history",
      .examples =
          "Examples:\n"
          "  opgauge serve\n"
          "  opgauge serve --impl mine=kernels/gemm.c --host 0.0.0.0 --port 9000",
      .options = config_options(options->config),
      .run =
          [options, run] {
            run(*options);
            return kExitDone;
          },
  };
  for (Option& option : command.options) {
    option.take = [options, name = option.name, take = option.take](Text value) {
      take(value);
      options->job_words.insert(options->job_words.end(), {name, value});
    };
  }
  for (Option& option : server_options(*options)) command.options.push_back(std::move(option));
  return command;
}

Command serve_command() {
  const auto words = std::make_shared<std::vector<std::string>>();
  Command command = serve_command_with([words](const serve::Options&) { become_server(*words); });
  for (Option& option : command.options) {
    option.take = [words, name = option.name](Text value) {
      words->insert(words->end(), {name, value});
    };
  }
  return command;
}

void serve_run(const Config& config, std::optional<int64_t> run_id) {
  std::vector<std::string> words;
  if (!config.file.empty()) words.push_back("--config=" + config.file);
  if (!config.request.python.empty()) words.push_back("--python=" + config.request.python);
  if (run_id) words.push_back("--run=" + std::to_string(*run_id));
  become_server(words);
}

}  // namespace opgauge::cli
