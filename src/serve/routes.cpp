#include "serve/routes.h"

#include <utility>

#include "app/history.h"
#include "base/draft.h"
#include "base/error.h"
#include "base/values.h"
#include "model/json.h"
#include "model/json_parts.h"
#include "report/any_result.h"
#include "report/page/assets.h"

namespace opgauge::serve {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// A request, and what stood for the "*" of its route.
struct Call {
  const Site& site;
  const Request& request;
  std::string id;
};

constexpr const char* kHtmlType = "text/html; charset=utf-8";

/// The API and its page need the first two, whatever is configured.
bool offers(const Site& site, std::string_view format) {
  return format == "json" || format == kHtml || site.options.config.report.offers(format);
}

std::string format_of(const Call& call) {
  std::string format = lowercase(call.request.parameter("format"));
  if (format.empty()) return "json";
  if (!offers(call.site, format))
    throw InputError("that format is not among this server's report.formats");
  return format;
}

Response report_response(std::string report, const std::string& format) {
  if (format == "json") return {200, std::move(report)};
  if (format == kHtml)
    return {
        200, std::move(report), kHtmlType, {{"Content-Security-Policy", "sandbox allow-scripts"}}};
  return {200, std::move(report),
          format == "csv" ? "text/csv; charset=utf-8" : "text/plain; charset=utf-8"};
}

Json job_json(const Job& job) {
  return {{"schema", "opgauge.job/1"},
          {"id", job.id},
          {"command", job.command},
          {"title", job.title},
          {"date", job.date},
          {"state", Job::kStateNames[static_cast<size_t>(job.state)]},
          {"progress", job.state == Job::State::kDone ? 1 : job.progress},
          {"message", job.message}};
}

Response accepted(const Job& job) {
  return {
      202, as_document(job_json(job)), "application/json", {{"Location", "/api/jobs/" + job.id}}};
}

Response status(const Call& call) {
  std::vector<std::string> formats = names_of(compare_formats());
  std::erase_if(formats, [&](const std::string& name) { return !offers(call.site, name); });
  return {200, as_document({{"schema", "opgauge.status/1"},
                            {"version", OPGAUGE_VERSION},
                            {"formats", formats},
                            {"max_upload_bytes", call.site.options.most_upload_bytes},
                            {"max_queue", call.site.options.most_waiting}})};
}

Response catalog(const Call& call) { return {200, to_json(call.site.menu.catalog())}; }

Response start_comparison(const Call& call) {
  constexpr int64_t kMostBytes = 64 << 10;
  std::string body;
  call.request.read_body(kMostBytes, [&](std::string_view piece) { body += piece; });
  const Order order = call.site.menu.order_for(body);
  return accepted(call.site.queue.add({random_id(), "compare", order.title, body}));
}

Response start_analysis(const Call& call) {
  JobQueue& queue = call.site.queue;
  queue.require_room();
  const std::string name = upload_name(call.request.parameter("name"));
  const Job job{random_id(), "analyze", name, name};
  try {
    fs::create_directories(queue.upload_of(job).parent_path());
    Draft upload(queue.upload_of(job));
    call.request.read_body(call.site.options.most_upload_bytes,
                           [&](std::string_view piece) { upload.append(piece); });
    upload.commit();
    if (fs::is_empty(upload.target())) throw InputError("send the profile as the body");
    return accepted(queue.add(job));
  } catch (const std::exception&) {
    fs::remove_all(queue.folder_of(job.id));
    throw;
  }
}

Response list_jobs(const Call& call) {
  const std::string last = call.request.parameter("last");
  const int64_t most = last.empty() ? 100 : read_integer(last, 1, 1'000'000);
  Json list = Json::array();
  for (const Job& job : call.site.queue.all()) {
    if (std::ssize(list) < most || !job.is_over()) list.push_back(job_json(job));
  }
  return {200, as_document({{"schema", "opgauge.jobs/1"}, {"jobs", list}})};
}

Response show_job(const Call& call) {
  return {200, as_document(job_json(call.site.queue.find(call.id)))};
}

Response cancel_job(const Call& call) {
  return {200, as_document(job_json(call.site.queue.cancel(call.id)))};
}

Response job_result(const Call& call) {
  const Job job = call.site.queue.find(call.id);
  const fs::path file = call.site.queue.result_of(job);
  if (!job.is_over()) throw Refusal(409, "that job is not over yet");
  if (!fs::exists(file))
    throw Refusal(409, std::string(trim("that job left no result\n" + job.message)));
  return report_response(render(read_saved_result(file), format_of(call)), format_of(call));
}

Response history(const Call& call) {
  const Request& asked = call.request;
  HistoryRequest request{asked.parameter("op"), asked.parameter("shape"), asked.parameter("dtype"),
                         asked.parameter("impl")};
  if (asked.query.contains("last"))
    request.most_runs = read_integer(asked.parameter("last"), 1, 10'000);
  const std::string format = format_of(call);
  return report_response(
      format_called(history_formats(), format).render(read_history(request), false), format);
}

Response past_run(const Call& call) {
  const SavedResult saved = [&] {
    try {
      return read_past_run(read_integer(call.id, 1, INT64_MAX));
    } catch (const InputError& error) {
      throw Refusal(404, error.what());
    }
  }();
  return report_response(render(saved, format_of(call)), format_of(call));
}

struct Route {
  std::string_view method;
  std::string_view path;
  Response (*answer)(const Call&);
};

constexpr auto kRoutes = std::to_array<Route>({
    {"GET", "/api/status", status},
    {"GET", "/api/catalog", catalog},
    {"POST", "/api/compare", start_comparison},
    {"POST", "/api/analyze", start_analysis},
    {"GET", "/api/jobs", list_jobs},
    {"GET", "/api/jobs/*", show_job},
    {"DELETE", "/api/jobs/*", cancel_job},
    {"GET", "/api/jobs/*/result", job_result},
    {"GET", "/api/history", history},
    {"GET", "/api/runs/*", past_run},
});

Response asset(const Request& request) {
  const std::string name = request.path == "/" ? "server.html" : request.path.substr(1);
  const std::string_view content = web_asset(name);
  if (content.empty() || request.method != "GET")
    throw Refusal(404, "there is no such route; see /openapi.json");
  // A report in its frame inherits this policy, and its scripts are inline.
  return {200,
          std::string(content),
          name.ends_with(".html")  ? kHtmlType
          : name.ends_with(".css") ? "text/css; charset=utf-8"
          : name.ends_with(".js")  ? "text/javascript; charset=utf-8"
                                   : "application/json",
          {{"Content-Security-Policy",
            "default-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"}}};
}

}  // namespace

Response route(const Site& site, const Request& request) {
  constexpr size_t kIdPart = 3;
  site.guard.check_site(request);
  if (!request.path.starts_with('/')) throw InputError("a path starts with '/'");
  if (!request.path.starts_with("/api/")) return asset(request);
  site.guard.check_token(request);
  std::vector<std::string> parts = split(request.path, '/');
  const std::string id = parts.size() > kIdPart ? std::exchange(parts[kIdPart], "*") : "";
  const std::string pattern = join(parts, "/");
  std::vector<std::string> methods;
  for (const Route& one : kRoutes) {
    if (one.path != pattern) continue;
    if (one.method == request.method) return one.answer({site, request, id});
    methods.emplace_back(one.method);
  }
  if (methods.empty()) throw Refusal(404, "there is no such route; see /openapi.json");
  throw Refusal(405, "that route takes " + join_with_and(methods));
}

}  // namespace opgauge::serve
