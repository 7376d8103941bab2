#pragma once

#include <map>

#include "app/cases.h"
#include "app/discovery.h"
#include "app/implementations.h"
#include "base/log.h"

namespace opgauge {

/// Decides who races in each case, and loads each of them once.
class Lineup {
 public:
  /// Throws InputError for parameters whose owner is most likely misspelt.
  Lineup(Loader loader, Discovery& discovery, Log log);

  /// For a race of instances, the last is the native back end that they come from. Notes their
  /// versions in `environment`.
  std::vector<Contender> contenders_for(const Case& one, const Signature& signature,
                                        Environment& environment);

 private:
  struct Entrant {
    ImplementationRequest request;
    Role role;
    std::string obstacle;      ///< Why it is unsupported, if that is known without loading it.
    bool is_optional = false;  ///< If its library is missing, it is not even mentioned.
  };

  std::vector<ImplementationRequest> wanted_for(const Case& one) const;
  std::vector<Entrant> entrants_for(const Case& one, const Signature& signature);
  void add_discovered(const Entrant& backend, const Signature& signature,
                      std::vector<Entrant>& entrants);
  void add_default_parameters(Entrant& entrant) const;
  void apply_winner(const Signature& signature, const Environment& environment,
                    Contender& native) const;
  Implementation load_patiently(const Entrant& entrant) const;

  Loader loader_;
  const CompareRequest& request_;
  Discovery& discovery_;
  Log log_;
  std::map<std::string, Implementation> loaded_;
};

}  // namespace opgauge
