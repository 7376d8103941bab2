#include <fmt/core.h>

#include <algorithm>

#include "app/accelerator.h"
#include "app/compile.h"
#include "app/exams.h"
#include "app/kernel_subject.h"
#include "app/lineup.h"
#include "app/native_tuning.h"
#include "app/race_setup.h"
#include "app/roofline.h"
#include "app/tune_session.h"
#include "app/winners.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "device/cpu_device.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

CompareRequest with_one_implementation(CompareRequest request) {
  if (request.implementations.empty()) {
    if (!request.definition.reference.empty()) {
      throw InputError("name the implementation to tune with --impl");
    }
    request.implementations = {{"native", "native"}};
  }
  request.tuned = false;
  request.instances = false;
  request.gauges.clear();
  return request;
}

/// C has no true or false.
Settings as_macros(Settings settings) {
  for (auto& [name, value] : settings) {
    if (value == "true" || value == "false") value = value == "true" ? "1" : "0";
  }
  return settings;
}

/// The same from any folder.
std::string lasting_name(const std::string& what) {
  std::error_code error;
  return fs::exists(file_of_target(what).value_or(what), error)
             ? fs::absolute(what).lexically_normal().string()
             : what;
}

std::vector<TuneRun::Size> sizes_of(std::span<const Exam> exams) {
  std::vector<TuneRun::Size> sizes;
  sizes.reserve(exams.size());
  for (const Exam& exam : exams) {
    const Signature& one = exam.signature;
    sizes.push_back({one.shape, std::string(info(one.dtype).name), one.flops, one.bytes()});
  }
  return sizes;
}

class KernelTuning {
 public:
  explicit KernelTuning(TuneSession& session)
      : session_(session),
        request_(with_one_implementation(session.request().problem)),
        wanted_(request_.implementations.front()),
        is_native_(lowercase(wanted_.what) == "native"),
        topology_(read_topology()),
        environment_(session.result().environment.emplace(environment_for(request_, topology_))),
        placement_{environment_.threads, environment_.cpus},
        python_(request_, placement_),
        discovery_(request_.discovery, python_),
        plan_(plan_cases(request_, device_, discovery_)),
        lineup_({request_, placement_, python_, on_files_}, discovery_, session.observer().log),
        probe_(device_, placement_.cpus, topology_.last_level_cache_bytes) {
    validate_implementations(request_);
    timing_for(request_);
    if (!is_native_ && !session.space_file()) {
      throw InputError(fmt::format("give the parameters of {} with --space FILE", wanted_.label));
    }
  }

  void run() {
    std::vector<std::string>& warnings = session_.result().warnings;
    std::ranges::move(warnings_for(environment_), std::back_inserter(warnings));
    std::ranges::copy(plan_.warnings, std::back_inserter(warnings));
    const std::span<const Case> cases = plan_.cases;
    const size_t step = session_.request().one_kernel ? cases.size() : 1;
    if (step > 1 && std::ranges::count(cases, cases[0].op, &Case::op) < std::ssize(cases)) {
      throw InputError("--one-kernel takes the sizes of one operator");
    }
    session_.expect_runs(cases.size() / step);
    open_device(request_, python_, on_files_, environment_);
    std::vector<Exam> exams;
    exams.reserve(cases.size());
    for (const Case& one : cases)
      exams.push_back(make_exam(one, request_, python_, on_files_, warnings));
    for (size_t first = 0; first < cases.size(); first += step) {
      tune_cases(cases[first], std::span(exams).subspan(first, step));
      session_.observer().on_run(session_.result());
    }
  }

 private:
  void tune_cases(const Case& first, std::span<const Exam> exams) {
    const Contender own = load_own(first, exams[0]);
    const NativeTuning native{exams, placement_.threads, own.parameters};
    const std::optional<tune::SpaceFile>& file = session_.space_file();
    const tune::Space space = file ? file->space : native.space();
    if (file) check_names(space, native);
    TuneRun& run = session_.add_run(space, exams[0].signature.op, wanted_.label, sizes_of(exams));
    if (session_.request().dry_run) return;

    KernelBench bench = bench_for(exams, own);
    if (!file) bench.plans_for = [&](const Settings& tuned) { return native.plans_for(tuned); };
    TuneSession::Job job{.space = space,
                         .make_subject = [&] { return make_kernel_subject(bench, space.axes()); },
                         .family = run.op + "\n" + lasting_name(wanted_.what),
                         .identity = identity_of(first, own)};
    if (!is_native_) {
      session_.measure(job);
      return add_warnings(run);
    }
    Winners winners(request_, environment_, session_.observer().log);
    job.own_default = native.default_in(space);
    if (exams.size() == 1 && !session_.request().fresh)
      job.stored_winner = winners.find(exams[0].signature);
    session_.measure(job);
    native.store_winner(winners, job.stored_winner, run);
  }

  /// As `compare` would race it. A source need not compile without its macros.
  Contender load_own(const Case& one, const Exam& exam) {
    std::vector<Contender> contenders = lineup_.contenders_for(one, exam.signature, environment_);
    if (contenders.size() > 1 && contenders[0].label == kReferenceLabel)
      contenders.erase(contenders.begin());
    if (contenders.size() > 1) {
      throw InputError(fmt::format("{} has several functions for {}; name one as FILE.py:FUNCTION",
                                   wanted_.what, one.op));
    }
    const Contender& own = contenders.at(0);
    if (is_source(wanted_.what) && request_.device.is_cpu()) {
      on_files_({fs::absolute(wanted_.what)});
      environment_.source_compiler = describe_compiler(wanted_.what, request_.compile_flags);
    } else if (own.fault && own.fault->status() == Status::kUnsupported) {
      throw InputError(fmt::format("{} cannot be tuned: {}", wanted_.label, own.fault->what()));
    } else if (own.fault) {
      throw std::runtime_error(fmt::format("{}: {}", wanted_.label, own.fault->what()));
    }
    return own;
  }

  void check_names(const tune::Space& space, const NativeTuning& native) const {
    for (const std::string& name : names_of(space.axes().parameters())) {
      const std::string& file = session_.request().space;
      if (native.fixed.contains(name))
        throw InputError(fmt::format("{} tunes {}, and --param fixes it", file, name));
      if (!is_native_) continue;
      if (const auto known = native.parameter_names(); std::ranges::count(known, name) == 0) {
        throw InputError(file + ": " + unknown_name("parameter", name, known));
      }
    }
  }

  void add_warnings(TuneRun& run) const {
    const Finalist* best = run.finalist_for(run.best);
    if (best != nullptr && !best->note.empty())
      run.warnings.push_back(wanted_.label + ": " + best->note);
    if (!is_source(wanted_.what) || !run.best) return;
    std::vector<std::string> unused = names_of(run.parameters);
    for (const std::string& file : session_.journal().files()) {
      if (unused.empty()) return;
      const std::string text = read_file(file).value_or("");
      std::erase_if(unused,
                    [&](const std::string& name) { return text.find(name) != std::string::npos; });
    }
    if (unused.empty()) return;
    run.warnings.push_back(
        fmt::format("{} and its headers never mention {}.", wanted_.what, join_with_and(unused)));
  }

  std::string identity_of(const Case& one, const Contender& own) const {
    const Definition& definition = request_.definition;
    return join({one.reference, join(definition.inputs, "\n"),
                 format_settings(definition.arguments), join(numerals_of(definition.in_place), ","),
                 format_settings(own.parameters), environment_.source_compiler.value_or(""),
                 environment_.python.value_or(""), format_settings(environment_.libraries),
                 is_native_ ? native_build() : "", request_.device.sync_each_call ? "each" : ""},
                "\n");
  }

  KernelBench bench_for(std::span<const Exam> exams, const Contender& own) {
    KernelBench bench{
        .device = device_,
        .exams = exams,
        .compiles = is_source(wanted_.what),
        .may_start_slowly = is_python_target(wanted_.what) || is_python_backend(wanted_.what)};
    for (const Exam& exam : exams) {
      RaceSettings& settings =
          bench.settings.emplace_back(race_settings(request_, placement_, probe_, exam));
      settings.on_progress = [this](std::string_view activity, double done) {
        session_.show(fmt::format("final race, {}", activity), 0.8 + 0.2 * done);
      };
    }
    bench.contender_for = [this, &own, compiles = bench.compiles](const Settings& tuned) {
      Contender contender = own;
      if (compiles && !tuned.empty()) {
        contender = Loader{request_, placement_, python_, on_files_, as_macros(tuned)}
                        .load(wanted_)
                        .contender;
      }
      contender.parameters = tuned;
      // What a winner of native's must beat is what would run without it.
      if (!is_native_ || !tuned.empty())
        contender.parameters.insert(own.parameters.begin(), own.parameters.end());
      return contender;
    };
    return bench;
  }

  TuneSession& session_;
  CompareRequest request_;
  const ImplementationRequest& wanted_;
  bool is_native_;
  CpuDevice device_;
  Topology topology_;
  Environment& environment_;
  Placement placement_;
  FileSink on_files_ = [this](const std::vector<std::string>& files) {
    session_.journal().note_files(files);
  };
  Python python_;
  Discovery discovery_;
  Plan plan_;
  Lineup lineup_;
  RooflineProbe probe_;
};

}  // namespace

void tune_kernel(TuneSession& session) { KernelTuning(session).run(); }

}  // namespace opgauge
