opgauge_library(advise
  SOURCES
    advise.cpp chips.cpp costs.cpp diff.cpp fields.cpp findings.cpp gap_causes.cpp groups.cpp
    kinds.cpp operands.cpp roofline.cpp rule_file.cpp rule_list.cpp rulebook.cpp sheet.cpp
    study.cpp timeline.cpp totals.cpp tracks.cpp trust.cpp waits.cpp
    work/ascend.cpp work/aten.cpp work/profile_work.cpp work/translation.cpp work/units.cpp
  USES opgauge_profile)
