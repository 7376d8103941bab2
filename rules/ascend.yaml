# Rules for Ascend NPUs. `msprof` names the rule of msprof's that each one answers to.
rules:
  - id: aicpu
    title: Operators fall back to the AI CPU
    msprof: rule_aicpu_1
    vendors: ascend
    when: >
      condition_aicpu_1 && work == "compute"
      && !first(aicpu_int64, false) && !first(aicpu_strided_slice_grad, false)
    recoverable: 0.9 * task_duration
    least_share: 0
    estimate: Nine tenths of their time, since the cores run such work ten times as fast or more
    evidence: runs on the AI CPU for {task_duration:time} a call
    advice: Cast the inputs to a type that the cores support, or swap in an operator that runs there.

  - id: aicpu_int64
    title: 64-bit integers push operators onto the AI CPU
    msprof: rule_aicpu_2
    vendors: ascend
    when: >
      condition_aicpu_1 && condition_task_duration_1
      && like(input_data_types, "INT64*", "*[;_]INT64*")
    recoverable: 0.9 * task_duration
    least_share: 0
    estimate: Nine tenths of their time
    evidence: takes {input_data_types} and {task_duration:time} a call on the AI CPU
    advice: Make the indices int32 where they are created; most operators then run on the cores.

  - id: aicpu_strided_slice_grad
    title: StridedSliceGrad runs on the AI CPU
    msprof: rule_aicpu_3
    vendors: ascend
    when: condition_aicpu_1 && condition_task_duration_1 && op_type contain "StridedSliceGrad"
    recoverable: 0.9 * task_duration
    least_share: 0
    estimate: Nine tenths of their time
    evidence: takes {task_duration:time} a call on the AI CPU
    advice: Slice with constant bounds and a step of 1, or with split, which the cores can undo.

  - id: aicpu_serial
    title: The cores stand still while the AI CPU works
    msprof: rule_ai_core_and_ai_cpu_parallelism_1
    vendors: ascend
    when: first(condition_ai_cpu_parallelism_1, false) && condition_aicpu_1 && exposed_time > 0
    recoverable: 0.5 * exposed_time
    estimate: Half of the time in which only the AI CPU is busy
    evidence: holds the cores up for {exposed_time:time} a call
    advice: Run these on a stream of their own, ahead of the operators that need their results.

  - id: transdata
    title: Layouts are converted back and forth
    msprof: rule_transData_1
    vendors: ascend
    when: condition_transData_2
    recoverable: 0.8 * task_duration
    estimate: Four fifths of their time; the conversions at the model's two ends stay
    evidence: turns {input_formats} into {output_formats} in {task_duration:time} a call
    advice: Convert the weights once with npu_format_cast, and keep activations in one format.

  - id: block_dim_small
    title: Cube operators leave cores unused
    race: true
    msprof: rule_block_dim_1
    vendors: ascend
    when: condition_block_dim_1 && condition_cube_ratio_2
    recoverable: max(0, task_duration - 3) * (1 - block_dim / core_num)
    estimate: The unused cores' share of their time, less 3 µs a call for starting
    evidence: runs {block_dim} blocks on {core_num} cores
    advice: Tile more finely, or split K, until every core has a block.

  - id: block_dim_uneven
    title: The last round of blocks leaves most cores idle
    race: true
    msprof: rule_block_dim_2
    vendors: ascend
    when: >
      condition_block_dim_3 && block_dim > core_num
      && block_dim / core_num < 0.8 * ceil(block_dim / core_num)
    recoverable: task_duration * (1 - block_dim / core_num / ceil(block_dim / core_num))
    estimate: The idle cores' share of all rounds
    evidence: runs {block_dim} blocks on {core_num} cores
    advice: Choose tiles that make the number of blocks a multiple of the cores.

  - id: workspace
    title: Operators ask for scratch memory
    msprof: rule_memory_workspace_1
    vendors: ascend
    when: condition_memory_workspace_1
    estimate: Not estimated, since it costs memory rather than time
    evidence: asks for {memory_workspace:bytes}
    advice: See whether a tiling that keeps partial results on the chip needs less.

  - id: memory_bound_tasks
    title: Most of the cores' time goes to waiting for memory
    race: true
    msprof: rule_memory_bound_1
    vendors: ascend
    when: >
      waits_for_memory
      && sum(waits_for_memory * task_duration) > 0.5 * sum(on_cores * task_duration)
    recoverable: task_duration * (mte2_ratio - max(mac_ratio, vec_ratio)) / 3
    estimate: A third of the time by which loading outlasts computing
    evidence: loads for {mte2_ratio:%} of its cycles, with the cube busy for {mac_ratio:%} and the
      vector unit for {vec_ratio:%}
    advice: Move fewer bytes, by fusing these with their neighbours or keeping tensors in 16 bits.

  - id: vector_bound_tasks
    title: The vector unit is the limit
    race: true
    msprof: rule_vector_bound_1
    vendors: ascend
    when: condition_vector_bound_1 && vec_ratio > 0.7 && mac_ratio == 0
    recoverable: task_duration * (vec_ratio - mte2_ratio) / 2
    estimate: Half of the time by which vector work outlasts loading
    evidence: keeps the vector unit {vec_ratio:%} busy, and loads for {mte2_ratio:%}
    advice: Give each vector instruction full masks and many repeats, and drop casts between steps.

  - id: vector_in_cube
    title: The vector part holds a cube operator back
    race: true
    msprof: rule_vector_bound_2
    vendors: ascend
    when: >
      condition_vector_ratio_2 && condition_cube_ratio_2 && condition_task_duration_1
      && vec_ratio > mac_ratio
    recoverable: task_duration * (vec_ratio - mac_ratio) / 2
    estimate: Half of the time by which vector work outlasts the cube's
    evidence: keeps the vector unit {vec_ratio:%} busy, and the cube {mac_ratio:%}
    advice: Shorten the epilogue, or fold its scaling and casts into the cube's output path.

  - id: vector_underused
    title: Vector operators keep no unit busy
    race: true
    msprof: rule_vector_ratio_1
    vendors: ascend
    when: >
      condition_vector_ratio_1 && condition_task_duration_1 && vec_ratio > 0 && mac_ratio == 0
      && busiest_ratio < 0.6
    recoverable: task_duration * (1 - busiest_ratio / 0.8)
    estimate: The time saved if the busiest unit were 80% busy
    evidence: keeps its busiest unit {busiest_ratio:%} busy, and the vector unit {vec_ratio:%}
    advice: Double-buffer larger tiles, so that loading, computing and storing overlap.

  - id: cube_underused
    title: Cube operators keep neither the cube nor memory busy
    race: true
    msprof: rule_cube_ratio_1
    vendors: ascend
    when: >
      condition_cube_ratio_2 && condition_task_duration_1 && mac_ratio < 0.6
      && largest(mte2_ratio, vec_ratio) < 0.7
    recoverable: task_duration * (1 - largest(mac_ratio, mte2_ratio, vec_ratio) / 0.8) / 2
    estimate: Half of the time saved if the busiest of cube, vector unit and loads were 80% busy
    evidence: keeps the cube {mac_ratio:%} busy, and loads for {mte2_ratio:%}
    advice: Use larger tiles and a deeper pipeline, so that the cube has the next tile when it ends one.

  - id: scalar_bound_tasks
    title: Scalar work dominates
    race: true
    msprof: rule_scalar_bound_1
    vendors: ascend
    when: condition_scalar_ratio_1 && condition_task_duration_1 && busiest_unit == 3
    recoverable: task_duration * (scalar_ratio - largest(mac_ratio, vec_ratio, mte_ratio)) / 2
    estimate: Half of the time by which scalar work outlasts every other unit's
    evidence: keeps the scalar unit {scalar_ratio:%} busy
    advice: Work out addresses and tile sizes on the host, and take them out of the inner loop.

  - id: bank_conflict
    title: Bank conflicts stall the vector unit
    race: true
    msprof: rule_vec_bank_cflt_ratio_1
    vendors: ascend
    when: condition_vec_bank_cflt_ratio_1
    recoverable: task_duration * vec_bank_cflt_ratio
    estimate: The stalled share of their time
    evidence: stalls for {vec_bank_cflt_ratio:%} of its cycles
    advice: Place an instruction's source and destination in different banks of the unified buffer.

  - id: bank_group_conflict
    title: Conflicts between bank groups stall the vector unit
    race: true
    msprof: rule_vec_bankgroup_cflt_ratio_1
    vendors: ascend
    when: condition_vec_bankgroup_cflt_ratio_1
    recoverable: task_duration * vec_bankgroup_cflt_ratio
    estimate: The stalled share of their time
    evidence: stalls for {vec_bankgroup_cflt_ratio:%} of its cycles
    advice: Pad each row by one 32-byte block, so that strided reads fall in different groups.

  - id: cube_limited
    title: The model suits the chip
    msprof: rule_model_bottleneck_1
    vendors: ascend
    when: cube_limited_share >= 0.5 && mac_ratio >= 0.7
    estimate: Nothing to recover; this describes the model
    evidence: is among the tasks that keep the cube busy, which take {cube_limited_share:%} of the time
    advice: Look to lower precision or fewer multiplications, since tuning kernels will gain little.

  - id: not_cube_limited
    title: Under half of the cores' time keeps the cube busy
    msprof: rule_model_bottleneck_2
    vendors: ascend
    when: >
      cube_limited_share < 0.5 && sum(mac_ratio) > 0 && on_cores && mac_ratio < 0.7
      && busiest_ratio > 0 && condition_task_duration_1
    estimate: Nothing by itself; the other findings say where the rest goes
    evidence: is outside the {cube_limited_share:%} of the time in which the cube is the limit
    advice: Raise the batch size, so that matmuls grow against the work around them.

  # Alignment. NCHW also labels tensors that are no images, so these test the type as well.
  - id: conv_channel_alignment
    title: Convolutions pad their channels
    vendors: ascend
    when: like(op_type, "Conv[23]D*") && has_odd_channels
    recoverable: task_duration * channel_padding
    estimate: The padding's share of their time
    evidence: has {channel} channels, so that {channel_padding:%} of its work is padding
    advice: Round the channels to a multiple of 16, or of 32 in int8.

  - id: conv_plane_alignment
    title: Convolutions pad their images
    vendors: ascend
    when: like(op_type, "Conv2D*") && condition_common_3
    recoverable: task_duration * (1 - height * width / 16 / ceil(height * width / 16))
    estimate: The padding's share of their time
    evidence: has images of {height}x{width}
    advice: Choose sizes whose height times width is a multiple of 16.

  - id: pool_channel_alignment
    title: Pooling and concatenation pad their channels
    vendors: ascend
    when: like(op_type, "MaxPool*", "AvgPool*", "Pooling", "Concat", "ConcatV2*") && condition_common_1
    recoverable: task_duration * (1 - channel / 16 / ceil(channel / 16))
    estimate: The padding's share of their time
    evidence: has {channel} channels
    advice: Round the channels to a multiple of 16.

  - id: rnn_alignment
    title: Recurrent layers pad their batch or their features
    vendors: ascend
    when: like(op_type, "*RNN*", "*LSTM*", "*GRU*") && (has_odd_channels || condition_common_6)
    recoverable: task_duration * largest(channel_padding, 1 - batch / 16 / ceil(batch / 16))
    estimate: The larger padding's share of their time
    evidence: has a batch of {batch} and {channel} features
    advice: Round both to a multiple of 16, and int8 features to one of 32.

fields:
  - id: waits_for_memory
    about: Whether loading keeps it busy, and computing does not
    value: on_cores && mte2_ratio >= 0.7 && largest(mac_ratio, vec_ratio) < 0.7
  - id: is_int8
    about: Whether its first input is int8
    value: like(input_data_types, "INT8*", "DT_INT8*")
  - id: has_odd_channels
    about: Whether the cube must pad its channels
    value: >
      if(is_int8, condition_common_2,
         like(input_data_types, "FLOAT16*", "DT_FLOAT16*", "DT_BF16*") && condition_common_1)
  - id: channel_padding
    about: The share of its padded channels that is padding
    value: 1 - channel / if(is_int8, 32, 16) / ceil(channel / if(is_int8, 32, 16))
