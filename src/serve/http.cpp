#include "serve/http.h"

#include <fmt/core.h>
#include <httplib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "model/json_parts.h"

namespace opgauge::serve {
namespace {

constexpr size_t kThreads = 64;

/// A client that is still sending would see a broken connection, and not why it was refused.
constexpr Seconds kDiscardTime{5};

std::string value_in(const Settings& settings, const std::string& name) {
  const auto found = settings.find(name);
  return found == settings.end() ? "" : found->second;
}

Response error_response(int status, const std::string& message) {
  Response response{status, as_document({{"schema", "opgauge.error/1"}, {"error", message}})};
  if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  if (status == 429) response.headers["Retry-After"] = "5";
  return response;
}

Response answer(const HttpServer::Handler& handler, const Request& request) {
  try {
    return handler(request);
  } catch (const Refusal& refusal) {
    return error_response(refusal.status, refusal.what());
  } catch (const InputError& error) {
    return error_response(400, error.what());
  } catch (const std::exception& error) {
    return error_response(500, error.what());
  }
}

class Body {
 public:
  Body(const httplib::Request& request, const httplib::ContentReader* reader)
      : request_(request), reader_(reader) {
    const bool is_there =
        request.has_header("Content-Length") || request.has_header("Transfer-Encoding");
    if (!is_there || request.is_multipart_form_data()) reader_ = nullptr;
  }

  void read(int64_t most_bytes, const std::function<void(std::string_view)>& take) {
    if (request_.is_multipart_form_data())
      throw Refusal(415, "send the content itself as the body, and not a form");
    const auto refuse = [&] {
      throw Refusal(413, fmt::format("the body is over this server's limit of {}",
                                     format_bytes(static_cast<double>(most_bytes))));
    };
    if (parse_integer(request_.get_header_value("Content-Length")).value_or(0) > most_bytes)
      refuse();
    if (reader_ == nullptr) return;
    int64_t count = 0;
    Seconds deadline{0};
    const bool is_whole = (*std::exchange(reader_, nullptr))([&](const char* data, size_t size) {
      count += static_cast<int64_t>(size);
      if (count > most_bytes) return monotonic_time() < deadline;
      take({data, size});
      deadline = monotonic_time() + kDiscardTime;
      return true;
    });
    if (count > most_bytes) refuse();
    if (!is_whole) throw Refusal(400, "the body was cut off");
  }

  void discard() const {
    const Seconds deadline = monotonic_time() + kDiscardTime;
    if (reader_ != nullptr)
      (*reader_)([&](const char*, size_t) { return monotonic_time() < deadline; });
  }

 private:
  const httplib::Request& request_;
  const httplib::ContentReader* reader_;
};

void respond(const HttpServer::Handler& handler, const httplib::Request& in, httplib::Response& out,
             const httplib::ContentReader* reader) {
  Body body(in, reader);
  Request request{
      in.method == "HEAD" ? "GET" : in.method, in.path, {in.params.begin(), in.params.end()}};
  for (const auto& [name, value] : in.headers) request.headers[lowercase(name)] = value;
  request.read_body = std::bind_front(&Body::read, &body);
  Response response = answer(handler, request);
  body.discard();
  out.status = response.status;
  out.body = std::move(response.body);
  out.set_header("Content-Type", response.type);
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
}

}  // namespace

std::string Request::header(const std::string& name) const { return value_in(headers, name); }
std::string Request::parameter(const std::string& name) const { return value_in(query, name); }

class HttpServer::Listener : public httplib::Server {
 public:
  /// The library's backlog of 5 would drop clients that come at once.
  void deepen_backlog() const { ::listen(svr_sock_, SOMAXCONN); }
};

HttpServer::HttpServer(const std::string& host, int port)
    : listener_(std::make_unique<Listener>()), port_(port) {
  // The library's SO_REUSEPORT would let a second server share the port unnoticed.
  listener_->set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  const std::string address = lowercase(host) == "localhost" ? "127.0.0.1" : host;
  errno = 0;
  if (port == 0) port_ = listener_->bind_to_any_port(address);
  if (port_ < 0 || (port != 0 && !listener_->bind_to_port(address, port))) {
    throw InputError(fmt::format("cannot listen on {}, port {}: {}", host, port,
                                 errno == EADDRINUSE ? "it is in use; --port takes another"
                                 : errno == EACCES   ? "that port is for root"
                                                     : "it is no address of this machine"));
  }
  listener_->deepen_backlog();
}

HttpServer::~HttpServer() = default;

void HttpServer::serve_during(const Handler& handler, const std::function<void()>& work) {
  using Outcome = httplib::Server::HandlerResponse;
  Listener& server = *listener_;
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  server.set_keep_alive_max_count(1);  // An idle connection would hold a thread.
  server.set_keep_alive_timeout(2);
  server.set_tcp_nodelay(true);
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                              {"Cache-Control", "no-store"},
                              {"Referrer-Policy", "same-origin"}});
  server.set_pre_routing_handler([&](const httplib::Request& in, httplib::Response& out) {
    // The library would cut answers into ranges, and compress them at its slowest setting.
    auto& editable = const_cast<httplib::Request&>(in);
    editable.ranges.clear();
    editable.headers.erase("Accept-Encoding");
    if (in.method == "POST") return Outcome::Unhandled;
    respond(handler, in, out, nullptr);
    return Outcome::Handled;
  });
  server.Post(R"([\s\S]*)",
              [&](const httplib::Request& in, httplib::Response& out,
                  const httplib::ContentReader& reader) { respond(handler, in, out, &reader); });
  std::atomic<bool> has_ended = false;
  const std::jthread listening([&] {
    server.listen_after_bind();
    has_ended = true;
  });
  while (!server.is_running() && !has_ended) std::this_thread::yield();
  const std::unique_ptr<Listener, void (*)(Listener*)> stopper(&server,
                                                               [](Listener* one) { one->stop(); });
  work();
}

}  // namespace opgauge::serve
