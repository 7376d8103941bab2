#pragma once

#include "model/catalog.h"

namespace opgauge {

/// The operators, and each back end as it answers when loaded on this machine.
Catalog list_catalog();

}  // namespace opgauge
