#include <fmt/core.h>

#include <algorithm>

#include "app/compile.h"
#include "app/gpu.h"
#include "app/kernel_subject.h"
#include "app/native_tuning.h"
#include "app/tune_session.h"
#include "app/winners.h"
#include "app/workbench.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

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
        observer_{session.observer().on_progress, session.observer().log},
        workbench_(request_, observer_, [&session](const std::vector<std::string>& files) {
          session.journal().note_files(files);
        }) {
    if (!is_native_ && !session.space_file()) {
      throw InputError(fmt::format("give the parameters of {} with --space FILE", wanted_.label));
    }
  }

  void run() {
    std::vector<std::string>& warnings = session_.result().warnings;
    std::ranges::copy(workbench_.result().warnings, std::back_inserter(warnings));
    session_.result().projection = workbench_.result().projection;
    session_.result().environment = environment_;
    const std::span<const Case> cases = workbench_.cases();
    const size_t step = session_.request().one_kernel ? cases.size() : 1;
    if (step > 1 && std::ranges::count(cases, cases[0].op, &Case::op) < std::ssize(cases)) {
      throw InputError("--one-kernel takes the sizes of one operator");
    }
    if (step > 1 && std::ranges::count(cases, cases[0].pass, &Case::pass) < std::ssize(cases)) {
      throw InputError("--one-kernel takes one --pass");
    }
    session_.expect_runs(cases.size() / step);
    std::vector<Exam> exams;
    exams.reserve(cases.size());
    for (const Case& one : cases) exams.push_back(workbench_.exam_for(one, warnings));
    for (size_t first = 0; first < cases.size(); first += step) {
      tune_cases(cases[first], std::span(exams).subspan(first, step));
      session_.observer().on_run(session_.result());
    }
  }

 private:
  void tune_cases(const Case& first, std::span<const Exam> exams) {
    const Contender own = load_own(first, exams[0]);
    session_.result().environment = environment_;  // Now with the libraries' versions.
    const NativeKernels kernels(is_native_ ? request_.device : DeviceOptions{},
                                environment_.threads);
    const NativeTuning native{exams, kernels, own.parameters};
    const std::optional<tune::SpaceFile>& file = session_.space_file();
    const tune::Space space = file ? file->space : native.space();
    if (file) check_names(space, native);
    TuneRun& run = session_.add_run(space, exams[0].signature.op + pass_ending(first.pass),
                                    wanted_.label, sizes_of(exams));
    if (request_.dry_run) return;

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
    if (exams.size() == 1 && !session_.request().fresh && !request_.shard)
      job.stored_winner = winners.find(exams[0].signature);
    session_.measure(job);
    native.store_winner(winners, job.stored_winner, run);
  }

  /// As `compare` would race it. A source need not compile without its macros.
  Contender load_own(const Case& one, const Exam& exam) {
    std::vector<Contender> contenders = workbench_.contenders_for(one, exam);
    if (contenders.size() > 1 && contenders[0].label != wanted_.label &&
        (contenders[0].label == kReferenceLabel || contenders[0].label == "torch"))
      contenders.erase(contenders.begin());
    if (contenders.size() > 1) {
      throw InputError(fmt::format("{} has several functions for {}; name one as FILE.py:FUNCTION",
                                   wanted_.what, one.op));
    }
    const Contender& own = contenders.at(0);
    std::optional<Fault> fault = own.fault;
    if (is_source(wanted_.what)) fault = note_compiler();
    if (!fault) return own;
    if (fault->status() == Status::kUnsupported) {
      throw InputError(fmt::format("{} cannot be tuned: {}", wanted_.label, fault->what()));
    }
    throw std::runtime_error(fmt::format("{}: {}", wanted_.label, fault->what()));
  }

  /// Gives the reason if the source has none for this device.
  std::optional<Fault> note_compiler() {
    session_.journal().note_files({fs::absolute(wanted_.what)});
    try {
      environment_.source_compiler = describe_compiler(
          wanted_.what, request_.compile_flags, gpu_for_plugin(wanted_.what, request_.device));
      return std::nullopt;
    } catch (const Fault& fault) {
      return fault;
    }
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
    return join({one.reference + pass_ending(one.pass) + join(definition.no_gradient, ","),
                 join(definition.inputs, "\n"), format_settings(definition.arguments),
                 join(numerals_of(definition.in_place), ","), format_settings(own.parameters),
                 environment_.source_compiler.value_or(""), environment_.python.value_or(""),
                 format_settings(environment_.libraries), is_native_ ? native_build() : "",
                 request_.device.sync_each_call ? "each" : ""},
                "\n");
  }

  KernelBench bench_for(std::span<const Exam> exams, const Contender& own) {
    KernelBench bench{
        .device = workbench_.device(),
        .exams = exams,
        .retrier = workbench_.retrier(),
        .compiles = is_source(wanted_.what),
        .may_start_slowly = is_python_target(wanted_.what) || is_python_backend(wanted_.what)};
    for (const Exam& exam : exams) {
      RaceSettings& settings = bench.settings.emplace_back(workbench_.settings_for(exam));
      settings.on_progress = [this](std::string_view activity, double done) {
        session_.show(fmt::format("final race, {}", activity), 0.8 + 0.2 * done);
      };
    }
    bench.on_warning = [this](const std::string& text) {
      session_.result().warnings.push_back(text);
    };
    bench.contender_for = [this, &own, compiles = bench.compiles](const Settings& tuned) {
      Contender contender = own;
      if (compiles && !tuned.empty()) {
        Loader loader = workbench_.loader();
        loader.macros = as_macros(tuned);
        contender = loader.load(wanted_).contender;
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
  CompareObserver observer_;
  Workbench workbench_;
  Environment& environment_ = workbench_.result().environment;
};

}  // namespace

void tune_kernel(TuneSession& session) { KernelTuning(session).run(); }

}  // namespace opgauge
