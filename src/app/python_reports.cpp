#include "app/python_reports.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include "app/installation.h"
#include "app/python.h"
#include "base/error.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "base/wording.h"
#include "model/json_parts.h"
#include "model/saved/json_view.h"

namespace opgauge {
namespace {

constexpr Seconds kLongest{120};

Descriptor file_in_memory(std::string_view content) {
  Descriptor file(memfd_create("opgauge-report", MFD_CLOEXEC));
  if (!file.is_open() || !write_all(file.get(), content)) throw_errno("cannot hold a report");
  return file;
}

std::vector<std::string> interpreters_for(const std::string& named) {
  std::vector<std::string> found = find_interpreters(named);
  if (!named.empty()) return found;
  for (const std::string& other :
       {(scripts_environment() / "bin/python").string(), std::string("/usr/bin/python3")}) {
    if (find_program(other)) found.push_back(other);
  }
  return found;
}

/// The answer of the first interpreter that has the library.
JsonView ask_renderer(const nlohmann::ordered_json& job, const char* library,
                      const std::string& python) {
  const Descriptor question = file_in_memory(as_json_line(job));
  for (const std::string& interpreter : interpreters_for(python)) {
    const Descriptor reply = file_in_memory("");
    const CommandResult done =
        run_command({{interpreter, support_directory() / "python/render_report.py"},
                     {},
                     {question.get(), reply.get()}},
                    kLongest);
    const std::string text = read_file(fmt::format("/proc/self/fd/{}", reply.get())).value_or("");
    // A first line feed says that the library was found.
    if (text.empty()) continue;
    if (!done.succeeded)
      throw InputError(fmt::format("{} failed: {}", library, clipped(trim(done.output), 600)));
    JsonView answer(text);
    if (answer.has("error")) throw InputError(answer["error"].text());
    return answer;
  }
  throw NoRenderer(fmt::format("found no Python with {0}; pip install {0}", library));
}

}  // namespace

std::string render_template(const TemplateJob& job, const std::string& python) {
  return ask_renderer({{"task", "template"},
                       {"file", job.file},
                       {"format", job.format},
                       {"document", job.document},
                       {"answer", job.answer}},
                      "jinja2", python)["text"]
      .text();
}

std::vector<std::string> draw_charts(const Page& page, const Config::Visualization& look,
                                     const std::string& python) {
  if (page.main_charts().empty()) return {};
  return ask_renderer({{"task", "charts"},
                       {"charts", to_json(page.main_charts())},
                       {"name", page.command()},
                       {"kinds", look.charts},
                       {"folder", look.output_dir},
                       {"style", look.style},
                       {"format", look.output_format},
                       {"size", {look.width, look.height}}},
                      "matplotlib", python)
      .texts_at("files");
}

}  // namespace opgauge
