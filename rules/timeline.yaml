# Rules about idle time, communication and copies, on any device.
rules:
  - id: waiting_for_peers
    title: Collectives wait for other ranks
    when: peer_wait > 0
    recoverable: min(peer_wait, first(exposed_time, peer_wait))
    estimate: The exposed time by which each call outlasts its transfer, as the fastest rank or a
      like call shows that
    evidence: takes {task_duration:time} a call, of which {peer_wait:time} looks like waiting
    advice: Speed up the rank or pipeline stage that arrives last, not the network; in a pipeline,
      add micro-batches.

  - id: exposed_communication
    title: Communication is not hidden behind compute
    when: >
      work == "communication" && exposed_time > peer_wait
      && sum((work == "communication") * max(0, exposed_time - peer_wait)) > 0.05 * span
    recoverable: >
      (exposed_time - peer_wait)
      * min(0.7, sum((work == "compute") * task_duration)
                 / sum((work == "communication") * max(0, exposed_time - peer_wait)))
    estimate: Seven tenths of the exposed transfers, and no more than there is compute to hide them
    evidence: takes {task_duration:time} a call, with no compute beside it for {exposed_time:time}
    advice: Start each collective asynchronously as soon as its data is ready, in buckets.

  - id: idle_gaps
    title: The device waits between tasks
    msprof: rule_wait_time_1
    vendors: &devices [ascend, nvidia, amd, unknown]
    when: is_long_gap && sum(is_long_gap * idle_before) > 0.03 * span
    recoverable: idle_before
    estimate: All gaps over 10 µs whose cause the profile does not show
    evidence: starts {idle_before:time} after the device fell idle
    advice: The host is the likely cause. Capture its calls too, or replay the step as a graph.

  - id: launch_bound
    title: The host launches work more slowly than the device runs it
    vendors: *devices
    when: gap_cause == "late launch" && idle_share > 0.05
    recoverable: idle_before
    estimate: All gaps that began before the next task was launched
    evidence: was launched so late that the device idled {idle_before:time} before it
    advice: Replay the step as a graph, or compile it; a larger batch also hides the host.

  - id: short_kernels
    title: Many kernels are shorter than their launch
    vendors: *devices
    when: >
      is_short && idle_before > 0 && gap_cause != "graph" && idle_share > 0.15
      && sum(is_short) >= 10
    recoverable: min(idle_before, 10)
    estimate: Up to 10 µs of the gap before each, which is about what a launch costs
    evidence: runs for {task_duration:time}, after a gap of {idle_before:time}
    advice: Fuse them, with a compiler or with the foreach and fused forms of optimisers.

  - id: host_sync
    title: The host waits for the device, which then waits for the host
    vendors: *devices
    when: gap_cause == "sync"
    recoverable: min(idle_before, host_blocked)
    least_share: 0.01
    estimate: Each gap after a synchronisation, up to the time by which the host could have run ahead
    evidence: follows a gap of {idle_before:time}, after the host was held for {host_blocked:time}
    advice: Take .item(), .cpu(), printing and blocking copies out of the step.

  - id: queued_work
    title: Work that was launched in time starts late
    vendors: *devices
    when: gap_cause == "queued" && idle_before > 50
    recoverable: idle_before / 2
    least_share: 0.02
    estimate: Half of the gaps over 50 µs before tasks that were already in their queue
    evidence: was already queued, yet the device idled {idle_before:time} before it
    advice: Find the event that its stream waits on, or another process that shares the device.

  - id: data_loading
    title: The device waits for input data
    when: gap_cause == "data loading"
    recoverable: idle_before
    estimate: All gaps that the data loader mostly fills
    evidence: waited {idle_before:time} for the data loader
    advice: Give the loader more workers, and prefetch into pinned memory.

  - id: allocation
    title: The device waits while memory is allocated
    vendors: *devices
    when: gap_cause == "allocation"
    recoverable: idle_before
    estimate: All gaps that allocating or freeing mostly fills
    evidence: waited {idle_before:time} for the allocator
    advice: Keep shapes steady and do not empty the allocator's cache, so that it reuses its blocks.

  - id: compilation
    title: The device waits while kernels are compiled or loaded
    vendors: *devices
    when: gap_cause == "compilation"
    recoverable: idle_before
    estimate: All gaps that compiling or loading mostly fills
    evidence: waited {idle_before:time} for its code
    advice: Run each shape once before the profile, or switch to precompiled kernels.

  - id: copies
    title: Copies hold the device up
    vendors: *devices
    when: is_copy && exposed_time > 0 && sum(is_copy * exposed_time) > 0.02 * span
    recoverable: exposed_time * if(first(task_type == "on device", false), 0.5, 0.9)
    estimate: Nine tenths of the copies that nothing hides, and half of those within the device
    evidence: takes {task_duration:time} a call, with nothing beside it for {exposed_time:time}
    advice: Keep tensors on the device; copy the rest from pinned memory, on a stream of their own.

fields:
  - id: is_long_gap
    about: Whether an unexplained gap of over 10 µs comes before it
    value: idle_before > 10 && gap_cause in ["unknown", "graph"]
  - id: is_short
    about: Whether it is a kernel of under 10 µs
    value: work == "compute" && mean_duration < 10
  - id: is_copy
    about: Whether it is a copy, and no fill
    value: work == "copy" && !first(task_type == "fill", false)
