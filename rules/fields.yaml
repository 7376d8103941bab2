# Fields that are formulas of a profile's columns ($name) and of other fields.
fields:
  # Ascend. Chips name the same counter in up to four ways.
  - id: vec_ratio
    about: The share of its cycles in which the vector unit was busy
    value: largest($vec_ratio, $vec_exe_ratio, $aic_vec_ratio, $aiv_vec_ratio)
    collect: &pipes pipe counters (--aic-metrics=PipeUtilization)
  - id: mac_ratio
    about: The share of its cycles in which the cube unit was busy
    value: largest($mac_ratio, $mac_exe_ratio, $aic_mac_ratio, $aiv_mac_ratio)
    collect: *pipes
  - id: scalar_ratio
    about: The share of its cycles in which the scalar unit was busy
    value: largest($scalar_ratio, $scalar_exe_ratio, $aic_scalar_ratio, $aiv_scalar_ratio)
    collect: *pipes
  - id: mte1_ratio
    about: The share of its cycles spent feeding the cube from its cache
    value: largest($mte1_ratio, $mte1_exe_ratio, $aic_mte1_ratio, $aiv_mte1_ratio)
    collect: *pipes
  - id: mte2_ratio
    about: The share of its cycles spent loading from main memory
    value: largest($mte2_ratio, $mte2_exe_ratio, $aic_mte2_ratio, $aiv_mte2_ratio)
    collect: *pipes
  - id: mte3_ratio
    about: The share of its cycles spent storing to main memory
    value: largest($mte3_ratio, $mte3_exe_ratio, $aic_mte3_ratio, $aiv_mte3_ratio)
    collect: *pipes
  - id: mte_ratio
    about: The busiest of the three transfer units
    value: largest(mte1_ratio, mte2_ratio, mte3_ratio)
    collect: *pipes
  - id: busiest_ratio
    about: The share of its cycles in which its busiest unit was busy
    value: largest(mac_ratio, vec_ratio, scalar_ratio, mte_ratio)
    collect: *pipes
  - id: memory_bound
    about: Loading time over computing time; 0 if it computes nothing
    value: >
      first($memory_bound,
            if(max(mac_ratio, vec_ratio) > 0, mte2_ratio / max(mac_ratio, vec_ratio), 0 * mte2_ratio))
    collect: *pipes
  - id: vector_bound
    about: Vector time over the longer of loading and cube time; 0 if there is neither
    value: >
      if(max(mte2_ratio, mac_ratio) > 0, vec_ratio / max(mte2_ratio, mac_ratio), 0 * vec_ratio)
    collect: *pipes
  - id: vec_bank_cflt_ratio
    about: The share of its cycles lost to bank conflicts
    value: largest($vec_bank_cflt_ratio, $aic_vec_bank_cflt_ratio, $aiv_vec_bank_cflt_ratio)
    collect: &conflicts conflict counters (--aic-metrics=ResourceConflictRatio)
  - id: vec_bankgroup_cflt_ratio
    about: The share of its cycles lost to conflicts between bank groups
    value: >
      largest($vec_bankgroup_cflt_ratio, $aic_vec_bankgroup_cflt_ratio,
              $aiv_vec_bankgroup_cflt_ratio)
    collect: *conflicts
  - id: block_dim
    about: The blocks of a task on the cores; 0 in the table means unknown
    value: >
      if($block_dim > 0 && task_type in ["AI_CORE", "AI_VECTOR_CORE", "MIX_AIC", "MIX_AIV"],
         $block_dim, unknown)
    collect: operator details (--task-time=l1 or Level1)
  - id: core_num
    about: The cores of the kind that it runs on
    value: >
      if(known(sum($aiv_time)) && first(task_type in ["AI_VECTOR_CORE", "MIX_AIV"], false), 2, 1)
      * cube_cores
    collect: *pipes
  - id: memory_workspace
    about: The bytes of scratch memory that it asks for
    value: $memory_workspace
    collect: a table with a memory_workspace column, from a run in graph mode
  - id: on_cores
    about: Whether it is a computation on Ascend's cores, and not on its CPU
    value: work == "compute" && !first(task_type == "AI_CPU", false)

  # Despite msprof's names, these are sums of durations: each task's goes to its busiest unit.
  - id: busiest_unit
    about: 1 for the cube, 2 for the vector unit, 3 for the scalar unit, 4 for transfers
    value: >
      if(on_cores && busiest_ratio > 0,
         if(first(mac_ratio, 0) >= busiest_ratio, 1,
            if(first(vec_ratio, 0) >= busiest_ratio, 2,
               if(first(scalar_ratio, 0) >= busiest_ratio, 3, 4))),
         unknown)
    collect: *pipes
  - id: cube_utilization
    about: The µs of tasks whose busiest unit is the cube
    value: sum((busiest_unit == 1) * task_duration)
    aggregate: true
  - id: vector_utilization
    about: The µs of tasks whose busiest unit is the vector unit
    value: sum((busiest_unit == 2) * task_duration)
    aggregate: true
  - id: scalar_utilization
    about: The µs of tasks whose busiest unit is the scalar unit
    value: sum((busiest_unit == 3) * task_duration)
    aggregate: true
  - id: mte_utilization
    about: The µs of tasks whose busiest unit is a transfer unit
    value: sum((busiest_unit == 4) * task_duration)
    aggregate: true
  - id: cube_limited_share
    about: The share of the cores' time in tasks that keep the cube at least 70% busy
    value: >
      sum((mac_ratio >= 0.7) * task_duration) / sum((busiest_ratio > 0) * task_duration)
    aggregate: true
    collect: *pipes

  # Any device.
  - id: mean_duration
    about: The µs of one call, also in a summary
    value: task_duration / calls
  - id: idle_share
    about: The share of the device's span in which it ran nothing
    value: idle_time / span
    aggregate: true
  - id: is_dense_math
    about: Whether it is a matmul, a convolution or attention
    value: kind in ["matmul", "convolution", "attention"]

  # GPUs, from a trace or from either page of Nsight Compute.
  - id: occupancy
    about: The share of a multiprocessor's warps that were resident
    value: >
      first($sm__warps_active.avg.pct_of_peak_sustained_active, $achieved_occupancy_pct,
            $occupancypercent, $occupancy_pct) / 100
    collect: occupancy (a PyTorch trace on NVIDIA, ncu --section Occupancy, or rocprofv3 --pmc
      OccupancyPercent)
  - id: peak_throughput
    about: The larger of its shares of the peaks of compute and of memory
    value: >
      largest($sm__throughput.avg.pct_of_peak_sustained_elapsed, $compute_sm_throughput_pct,
              $gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed,
              $memory_throughput_pct) / 100
    collect: ncu --section SpeedOfLight
  - id: blocks
    about: The blocks, or workgroups, of its grid
    value: first($blocks, $launch__grid_size, $grid_size)
    collect: launch sizes (a trace with grids)
  - id: sm_count
    about: The chip's multiprocessors, or compute units
    value: >
      first($sm_count, $device__attribute_multiprocessor_count, $launch__sm_count, $sms)
    collect: the device's properties (a PyTorch trace, a full nsys export, or ncu --page raw)
  - id: resident_blocks
    about: How many of its blocks fit on one multiprocessor
    value: >
      max(1, floor(min(32, $threads_per_sm / $block_threads,
                       first($registers_per_sm, 65536) / max(1, $registers * $block_threads),
                       first($shared_bytes_per_sm / $shared_bytes, 32))))
    collect: launch sizes and registers (a PyTorch trace on NVIDIA, or nsys)
  - id: waves
    about: How many times its blocks fill the chip
    value: >
      first($launch__waves_per_multiprocessor, $waves_per_sm, blocks / sm_count / resident_blocks)
  - id: uncoalesced_share
    about: The share of the sectors that it fetches which coalesced access would spare
    value: >
      first(1 - $memory_l2_theoretical_sectors_global_ideal / $memory_l2_theoretical_sectors_global,
            $rule_uncoalescedglobalaccess_pct / 100, 0 * $branch_instructions)
    collect: ncu --section SourceCounters
  - id: bank_conflict_share
    about: The share of its accesses to shared memory that are repeats for bank conflicts
    value: >
      first($l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum
              / max(1, $l1tex__data_pipe_lsu_wavefronts_mem_shared.sum),
            $rule_sharedmemoryconflicts_pct / 100, $rule_uncoalescedsharedaccess_pct / 100,
            $sq_lds_bank_conflict / max(1, $sq_lds_idx_active), $ldsbankconflict / 100,
            0 * $branch_instructions)
    collect: ncu --set full, or rocprofv3 --pmc SQ_LDS_BANK_CONFLICT SQ_LDS_IDX_ACTIVE
