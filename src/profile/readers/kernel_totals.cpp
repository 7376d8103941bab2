#include "profile/readers/readers.h"
#include "profile/readers/table.h"

namespace opgauge {

void read_kernel_totals(Table& table, Profile& profile) {
  const size_t name = table.column({"name", "operation"});
  const size_t calls = table.column({"calls", "instances"});
  const size_t category = table.column({"category"});
  const TimeColumn total = table.time_column({"totaldurationns", "total_time"}, 0);
  table.each_row([&] {
    const bool is_copy = table.text(category) == "MEMORY_OPER";
    if (table.text(category) == "CUDA_API") throw Table::BadRow("it is a call on the host");
    Task task = is_copy ? copy_named(table.text(name), profile)
                        : Task{.name = profile.intern(table.text(name))};
    const Decimal::Rounded time = table.time(total);
    task.duration = time.whole;
    task.extra_ps = time.thousandths;
    task.count = table.id(calls, 0);
    if (task.count == 0) throw Table::BadRow("it has no count of calls");
    table.add(task);
  });
}

}  // namespace opgauge
