# msprof's 29 tuning conditions, under their ids and with their thresholds.
conditions:
  - id: condition_common_1
    about: The channels are no multiple of 16
    type: formula
    left: [channel]
    formula: "{0}%16"
    cmp: "!="
    right: 0
  - id: condition_common_2
    about: The channels are no multiple of 32
    type: formula
    left: [channel]
    formula: "{0}%32"
    cmp: "!="
    right: 0
  - id: condition_common_3
    about: Height times width is no multiple of 16
    type: formula
    left: [height, width]
    formula: "({0}*{1})%16"
    cmp: "!="
    right: 0
  - id: condition_common_6
    about: The batch is no multiple of 16
    type: formula
    left: [batch]
    formula: "{0}%16"
    cmp: "!="
    right: 0
  - id: condition_block_dim_1
    about: It has fewer blocks than there are cores
    type: formula
    left: [block_dim, core_num]
    formula: "{0}/{1}"
    cmp: "<"
    right: 1
  - id: condition_block_dim_2
    about: Its number of blocks is no power of two
    type: formula
    left: [block_dim]
    formula: "{0}&({0}-1)"
    cmp: "!="
    right: 0
  - id: condition_block_dim_3
    about: Its number of blocks is no multiple of the cores
    type: formula
    left: [block_dim, core_num]
    formula: "{0}%{1}"
    cmp: "!="
    right: 0
  - id: condition_transData_1
    about: It converts a layout
    type: normal
    left: op_type
    cmp: "=="
    right: TransData
  - id: condition_transData_2
    about: It is one of more than two layout conversions
    type: count
    dependency: condition_transData_1
    cmp: ">"
    threshold: 2
  - id: condition_memory_workspace_1
    about: It needs scratch memory
    type: normal
    left: memory_workspace
    cmp: ">"
    right: 0
  - id: condition_wait_time_1
    about: It started over 10 µs after the row before ended
    type: normal
    left: task_wait_time
    cmp: ">"
    right: 10
  - id: condition_wait_time_2
    about: Such waits are over 3% of all running and waiting time
    type: accumulate
    dependency: condition_wait_time_1
    accumulate: [task_wait_time]
    compare: [task_duration, task_wait_time]
    cmp: ">"
    threshold: 0.03
  - id: condition_aicpu_1
    about: It runs on the AI CPU
    type: normal
    left: task_type
    cmp: "=="
    right: AI_CPU
  - id: condition_memory_bound_1
    about: It loads for longer than it computes
    type: normal
    left: memory_bound
    cmp: ">"
    right: 1
  - id: condition_memory_bound_2
    about: Such tasks take over half of all time
    type: accumulate
    dependency: condition_memory_bound_1
    accumulate: [task_duration]
    compare: [task_duration]
    cmp: ">"
    threshold: 0.5
  - id: condition_vector_bound_1
    about: The vector unit is busier than loads and the cube
    type: normal
    left: vector_bound
    cmp: ">"
    right: 1
  - id: condition_vector_ratio_1
    about: The vector unit is under 80% busy
    type: normal
    left: vec_ratio
    cmp: "<"
    right: 0.8
  - id: condition_vector_ratio_2
    about: The vector unit is over 80% busy
    type: normal
    left: vec_ratio
    cmp: ">"
    right: 0.8
  - id: condition_cube_ratio_1
    about: The cube is under 80% busy
    type: normal
    left: mac_ratio
    cmp: "<"
    right: 0.8
  - id: condition_cube_ratio_2
    about: It uses the cube
    type: normal
    left: mac_ratio
    cmp: ">"
    right: 0
  - id: condition_scalar_ratio_1
    about: The scalar unit is over 80% busy
    type: normal
    left: scalar_ratio
    cmp: ">"
    right: 0.8
  - id: condition_vec_bankgroup_cflt_ratio_1
    about: Bank-group conflicts take over 4% of its cycles
    type: normal
    left: vec_bankgroup_cflt_ratio
    cmp: ">"
    right: 0.04
  - id: condition_vec_bank_cflt_ratio_1
    about: Bank conflicts take over 4% of its cycles
    type: normal
    left: vec_bank_cflt_ratio
    cmp: ">"
    right: 0.04
  - id: condition_task_duration_1
    about: It takes over 20 µs
    type: normal
    left: task_duration
    cmp: ">"
    right: 20
  - id: condition_int64_1
    about: An input type has INT64 in its name
    type: normal
    left: input_data_types
    cmp: contain
    right: INT64
  - id: condition_strided_slice_grad_1
    about: Its name holds StridedSliceGrad
    type: normal
    left: op_name
    cmp: contain
    right: StridedSliceGrad
  - id: condition_ai_cpu_parallelism_1
    about: The AI CPU works alone for over 5% of the busy time
    type: formula
    left:
      - AI CPU Execution Time(us)
      - AI Core Execution Time(us)
      - Concurrent AI Core and AI CPU Execution Time(us)
    formula: "{0}/({0}+{1}+{2})"
    cmp: ">"
    right: 0.05
  - id: condition_cube_affinity_1
    about: The cube is the busiest unit for at least half of the time
    type: formula
    left: [Cube Utilization, Vector Utilization, Scalar Utilization, MTE Utilization]
    formula: "{0}/({0}+{1}+{2}+{3})"
    cmp: ">="
    right: 0.5
  - id: condition_cube_affinity_2
    about: The cube is the busiest unit for under half of the time
    type: formula
    left: [Cube Utilization, Vector Utilization, Scalar Utilization, MTE Utilization]
    formula: "{0}/({0}+{1}+{2}+{3})"
    cmp: "<"
    right: 0.5
