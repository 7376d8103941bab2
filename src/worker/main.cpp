// opgauge-worker PLUGIN CPU...: hosts one plugin and follows the coordinator's orders.

#include <fcntl.h>

#include <cstdio>

#include "base/text.h"
#include "worker/gpu_survey.h"
#include "worker/serve.h"

int main(int argc, char** argv) {
  if (argc < 2 || fcntl(opgauge::kChannelDescriptor, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("opgauge-worker is started by opgauge, not by hand\n", stderr);
    return 2;
  }
  std::vector<int> cpus;
  for (const char* cpu : std::span(argv, argc).subspan(2)) {
    cpus.push_back(static_cast<int>(opgauge::parse_integer(cpu).value_or(0)));
  }
  const std::string plugin = argv[1];
  opgauge::PluginGuest guest(plugin);
  opgauge::GpuSurvey survey;
  opgauge::serve(plugin == opgauge::kGpuSurvey ? survey : guest, cpus);
}
