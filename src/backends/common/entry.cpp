#include <fmt/core.h>

#include "backends/common/backend.h"

namespace {

using opgauge::backend::Runner;
using opgauge::backend::Unsupported;

void write_text(char* buffer, std::string_view text) {
  buffer[text.copy(buffer, OPGAUGE_TEXT_SIZE - 1)] = '\0';
}

/// No exception crosses the C interface.
template <typename Action>
int guarded(char* message, const Action& action) {
  try {
    action();
    return OPGAUGE_OK;
  } catch (const Unsupported& reason) {
    write_text(message, reason.what());
    return OPGAUGE_UNSUPPORTED;
  } catch (const std::exception& error) {
    write_text(message, error.what());
    return 1;
  }
}

std::unique_ptr<Runner> prepare(const opgauge_call& call) {
  for (int input = 0; input < call.input_count; ++input) {
    if (call.inputs[input].data == call.outputs[0].data) throw Unsupported("does not run in place");
  }
  for (const auto& entry : opgauge::backend::supported_operators()) {
    if (entry.name == call.op) return entry.prepare(call);
  }
  throw Unsupported(fmt::format("has no {}", call.op));
}

}  // namespace

int opgauge_describe(char* text) {
  return guarded(text, [&] { write_text(text, opgauge::backend::describe()); });
}

int opgauge_prepare(opgauge_call* call) {
  return guarded(call->message, [&] {
    std::unique_ptr<Runner> runner = prepare(*call);
    write_text(call->message, runner->note);
    call->state = runner.release();
  });
}

int opgauge_run(const opgauge_call* call) {
  return guarded(call->message, [&] { static_cast<Runner*>(call->state)->run(*call); });
}

void opgauge_release(opgauge_call* call) { delete static_cast<Runner*>(call->state); }
