#include "worker/plugin.h"

#include <dlfcn.h>

#include <stdexcept>

namespace opgauge {

Plugin load_plugin(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(std::string("cannot load ") + dlerror());
  Plugin plugin;
  const auto find = [&]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
  };
  find(plugin.run, "opgauge_run");
  find(plugin.prepare, "opgauge_prepare");
  find(plugin.release, "opgauge_release");
  find(plugin.describe, "opgauge_describe");
  if (plugin.run == nullptr) {
    throw std::runtime_error(
        "does not define opgauge_run; include <opgauge/plugin.h>, which gives it C linkage");
  }
  return plugin;
}

}  // namespace opgauge
