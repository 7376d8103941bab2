opgauge_library(advise
  SOURCES
    advise.cpp chips.cpp costs.cpp diff.cpp fields.cpp findings.cpp gap_causes.cpp groups.cpp
    kinds.cpp operands.cpp roofline.cpp rule_file.cpp rule_list.cpp rulebook.cpp sheet.cpp
    study.cpp timeline.cpp totals.cpp trust.cpp waits.cpp
  USES opgauge_profile)
