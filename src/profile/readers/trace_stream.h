#pragma once

#include <functional>

#include "base/byte_stream.h"
#include "profile/profile.h"
#include "profile/readers/trace_events.h"

namespace opgauge {

/// Returns why the event is skipped, or null.
using EventReader = std::function<const char*(const TraceEvent&)>;

/// Streams a trace's events in pieces. A piece that is not valid JSON is read event by event, and
/// each bad one is mended or skipped, and located in `profile`. Throws InputError.
void stream_trace(ByteStream& stream, Profile& profile, const EventReader& read);

}  // namespace opgauge
