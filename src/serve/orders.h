#pragma once

#include "model/catalog.h"
#include "serve/server.h"

namespace opgauge::serve {

struct Order {
  std::string title;
  std::vector<std::string> words;  ///< For `opgauge compare`.
};

/// What requests may choose from. Nothing else of theirs becomes a name, so none can reach a file.
class Menu {
 public:
  explicit Menu(const Options& options);

  const Catalog& catalog() const { return catalog_; }

  /// Throws InputError.
  Order order_for(std::string_view json) const;

 private:
  std::string implementation_word(const std::string& label) const;

  const Options& options_;
  Catalog catalog_;
};

/// A plain name for an uploaded file. Its ending is kept, since readers go by that.
std::string upload_name(std::string_view given);

}  // namespace opgauge::serve
