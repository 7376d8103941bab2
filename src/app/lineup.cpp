#include "app/lineup.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/problem_files.h"
#include "app/retrier.h"
#include "app/winners.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"

namespace opgauge {
namespace {

bool is_defined_by_torch(const Case& one) {
  return one.reference == kDefinitions || one.reference == kReplay;
}

std::vector<std::string> default_backends(const Case& one, bool is_from_profile) {
  if (is_defined_by_torch(one)) return {"torch"};
  std::vector<std::string> names =
      one.reference.empty() ? builtin_backends() : std::vector<std::string>{};
  std::erase(names, kTorchCompile);
  // It is what the profile ran, and so the baseline.
  if (is_from_profile && std::erase(names, "torch") > 0) names.insert(names.begin(), "torch");
  return names;
}

/// Why that built-in back end cannot run the case, if that is plain.
std::string obstacle_for(const std::string& backend, const Case& one) {
  if (one.reference.empty() || backend == kTorchCompile) return "";
  if (!is_defined_by_torch(one))
    return "runs only the built-in operators, which take no --reference";
  if (backend == "torch") return "";
  return one.pass == Pass::kForward ? "has no " + one.op : "has no backward pass";
}

}  // namespace

Lineup::Lineup(Loader loader, Discovery& discovery, Log log)
    : loader_(std::move(loader)),
      request_(loader_.request),
      discovery_(discovery),
      log_(std::move(log)) {
  std::vector<std::string> owners = builtin_backends();
  for (const std::string& name : names_of(discovery.backends())) owners.push_back(name);
  for (const std::string& name : names_of(DiscoveryOptions{}.directories)) {
    if (discovery.backend(name) == nullptr) owners.push_back(name);
  }
  const std::vector<std::string> backends = owners;
  for (const ImplementationRequest& one : request_.implementations) owners.push_back(one.label);
  // A configuration may well hold parameters for labels that other runs use.
  for (const auto& [owner, parameters] : request_.default_parameters) {
    const auto nearest = nearest_name(owner, backends);
    const bool is_slip = nearest && nearest->front() == lowercase(owner).front() &&
                         std::abs(std::ssize(*nearest) - std::ssize(owner)) <= 1;
    if (is_slip && std::ranges::count(owners, owner) == 0) {
      throw InputError("optional_params: " + unknown_name("back end", owner, backends));
    }
  }
}

std::vector<Contender> Lineup::contenders_for(const Case& one, const Signature& signature,
                                              Environment& environment) {
  const std::vector<Entrant> entrants = entrants_for(one, signature);
  const auto key_of = [](const Entrant& entrant) {
    return join({entrant.request.label, entrant.request.what, entrant.role.reference}, "\n");
  };
  std::vector<std::pair<const Entrant*, Implementation*>> fresh;
  for (const Entrant& entrant : entrants) {
    if (!entrant.obstacle.empty()) continue;
    const auto [place, is_new] = loaded_.try_emplace(key_of(entrant));
    if (is_new) fresh.emplace_back(&entrant, &place->second);
  }
  parallel_for(std::ssize(fresh),
               [&](int64_t i) { *fresh[i].second = load_patiently(*fresh[i].first); });

  std::vector<Contender> contenders;
  for (const Entrant& entrant : entrants) {
    const std::string& label = entrant.request.label;
    if (!entrant.obstacle.empty()) {
      contenders.push_back(
          {.label = label, .fault = Fault(Status::kUnsupported, entrant.obstacle)});
      continue;
    }
    const Implementation& loaded = loaded_.at(key_of(entrant));
    const auto& fault = loaded.contender.fault;
    if (entrant.is_optional && fault && fault->status() == Status::kUnsupported) {
      log_(LogLevel::kDebug, fmt::format("{} is left out: {}", label, fault->what()));
      continue;
    }
    if (!loaded.library.empty()) environment.libraries[label] = loaded.library;
    if (loaded.compiler) environment.source_compiler = loaded.compiler;
    if (loaded.python) environment.python = loaded.python;
    contenders.push_back(loaded.contender);
    contenders.back().what = entrant.request.what;
    contenders.back().parameters = entrant.request.parameters;
    if (lowercase(entrant.request.what) == "native")
      apply_winner(signature, environment, contenders.back());
  }
  return contenders;
}

void Lineup::apply_winner(const Signature& signature, const Environment& environment,
                          Contender& native) const {
  if (!request_.tuned || request_.instances || native.fault || !native.parameters.empty()) return;
  if (auto winner = Winners(request_, environment, log_).find(signature)) {
    native.parameters = std::move(*winner);
    native.is_tuned = true;
  }
}

std::vector<ImplementationRequest> Lineup::wanted_for(const Case& one) const {
  std::vector<ImplementationRequest> wanted = request_.implementations;
  if (wanted.empty() && !request_.instances) {
    for (const std::string& name : default_backends(one, request_.from.is_given()))
      wanted.push_back({name, name});
    if (const auto submission = submission_beside(one.reference)) {
      wanted.push_back({"submission", *submission});
    }
    for (const Discovery::Backend& backend : discovery_.backends()) {
      if (!backend.files.empty()) wanted.push_back({backend.name, backend.name});
    }
  }
  // One implementation alone would have nothing to be faster than.
  const std::string peer =
      is_defined_by_torch(one) || request_.from.is_given() ? "torch" : kReferenceLabel;
  const bool names_peer = std::ranges::any_of(wanted, [&](const ImplementationRequest& other) {
    return other.what == kReferenceLabel || lowercase(other.what) == peer || other.label == peer;
  });
  const size_t named =
      request_.implementations.size() + (request_.candidates.directory.empty() ? 0 : 1);
  const bool lacks_peer = request_.from.is_given()
                              ? !request_.instances
                              : !one.reference.empty() && !one.reference_is_discovered && named < 2;
  if (lacks_peer && !names_peer && (!request_.timing.check_only || wanted.empty())) {
    wanted.insert(wanted.begin(), {peer, peer});
  }
  if (request_.instances) wanted.push_back({"native", "native"});
  return wanted;
}

std::vector<Lineup::Entrant> Lineup::entrants_for(const Case& one, const Signature& signature) {
  const bool by_default = request_.implementations.empty() && !request_.instances;
  std::vector<Entrant> entrants;
  for (const ImplementationRequest& wanted : wanted_for(one)) {
    Entrant entrant{.request = wanted,
                    .role = {.reference = one.reference},
                    .is_optional = by_default && is_builtin(wanted.what) && one.reference.empty()};
    entrant.role.goes_by_name = request_.from.is_given() && request_.operators.size() != 1;
    add_default_parameters(entrant);
    if (discovery_.backend(wanted.what) != nullptr) {
      add_discovered(entrant, signature, entrants);
      continue;
    }
    if (wanted.what == kReferenceLabel) {
      entrant.request.what = is_defined_by_torch(one) ? "torch" : one.reference;
      entrant.role.is_reference = true;
      if (one.reference.empty()) entrant.obstacle = "there is no --reference";
    } else if (is_builtin(wanted.what)) {
      entrant.obstacle = obstacle_for(lowercase(wanted.what), one);
    }
    entrants.push_back(std::move(entrant));
  }
  return entrants;
}

void Lineup::add_discovered(const Entrant& backend, const Signature& signature,
                            std::vector<Entrant>& entrants) {
  std::vector<Discovery::Function> matches = discovery_.functions_for(signature.op);
  std::erase_if(matches, [&](const Discovery::Function& one) {
    return one.backend != backend.request.what ||
           std::ranges::any_of(one.only_for, [&](const auto& needed) {
             const auto given = signature.attributes.find(needed.first);
             return given != signature.attributes.end() && given->second != needed.second;
           });
  });
  for (const Discovery::Function& function : matches) {
    Entrant& entrant = entrants.emplace_back(backend);
    entrant.request.what = function.target;
    entrant.role.is_discovered = true;
    entrant.obstacle = function.obstacle;
    if (matches.size() == 1) break;
    const bool is_unique =
        std::ranges::count(matches, function.name, &Discovery::Function::name) == 1;
    entrant.request.label += ":" + (is_unique ? function.name : function.target);
  }
  const std::vector<std::string>& problems = discovery_.backend(backend.request.what)->problems;
  if (!matches.empty() || (request_.implementations.empty() && problems.empty())) return;
  entrants.emplace_back(backend).obstacle =
      problems.empty() ? "has no " + signature.op : join(problems, "\n");
}

void Lineup::add_default_parameters(Entrant& entrant) const {
  for (const std::string& owner : {entrant.request.label, entrant.request.what}) {
    const auto defaults = request_.default_parameters.find(owner);
    if (defaults == request_.default_parameters.end()) continue;
    for (const auto& [name, value] : defaults->second) {
      // A whole back end's parameters need not suit each of its functions.
      if (entrant.request.parameters.emplace(name, value).second &&
          discovery_.backend(owner) != nullptr) {
        entrant.role.optional_parameters.push_back(name);
      }
    }
  }
}

Implementation Lineup::load_patiently(const Entrant& entrant) const {
  for (Retrier retrier(request_.retries, log_);;) {
    Implementation loaded = loader_.load(entrant.request, entrant.role);
    auto& fault = loaded.contender.fault;
    if (retrier.goes_on_after(fault, entrant.request.label)) continue;
    // No race would load it again.
    if (fault && fault->is_busy()) fault = Fault(fault->status(), fault->what());
    return loaded;
  }
}

}  // namespace opgauge
