#include "cli/serve.h"

// A program apart, so that no other command waits for the HTTP library and its ciphers to load.
int main(int argc, char** argv) {
  using namespace opgauge;
  return cli::run_program({cli::serve_command_with(serve::run_server)}, argc, argv);
}
