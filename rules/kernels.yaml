# Rules about what single kernels and operators do with their time.
rules:
  - id: low_bandwidth
    title: Operators move data far more slowly than they could
    race: true
    when: >
      work == "compute" && !is_dense_math && mean_duration > 20 && roofline_share < 0.5
      && first(bytes > 1e6, true)
    recoverable: task_duration * (1 - roofline_share / if(roof_is_peak, 0.75, 1))
    estimate: The time saved at the best like rate in this profile, or at 75% of a known chip's peak
    evidence: moves {bandwidth_gbs} GB/s, where {roof}
    advice: Race another kernel on these shapes with `opgauge compare`; wider tiles and fewer passes
      usually close the gap.

  - id: low_flops
    title: Matmuls and convolutions run far below the roofline
    race: true
    when: kind in ["matmul", "convolution"] && mean_duration > 20 && roofline_share < 0.5
    recoverable: task_duration * (1 - roofline_share / if(roof_is_peak, 0.6, 0.8))
    estimate: The time saved at 80% of the best like rate in this profile, or at 60% of a known
      chip's roofline
    evidence: reaches {tflops} TFLOP/s and {bandwidth_gbs} GB/s, where {roof}
    advice: Let the library search its algorithms for these shapes, or race others with
      `opgauge compare`.

  - id: unaligned_gemm
    title: Matmuls have sizes that rule out wide loads
    race: true
    vendors: [ascend, nvidia, amd, unknown]
    when: >
      kind == "matmul"
      && (like(op_name, "*align[12]", "*align[12][!0-9]*")
          || row_alignment < 16 && min(gemm_m, gemm_n, gemm_k) > 16)
    recoverable: task_duration * if(like(op_name, "*align1", "*align1[!0-9]*"), 0.5, 0.3)
    estimate: Half of the time of kernels that load one element at a time, and 30% of the others'
    evidence: loads its rows in pieces under 16 bytes, for {mean_duration:time} a call
    advice: Pad K and N to a multiple of 8 elements, so that the library can pick an aligned kernel.

  - id: float32_gemm
    title: float32 matmuls and convolutions do not use the matrix units
    race: true
    vendors: [nvidia, amd, unknown]
    when: >
      is_dense_math && mean_duration > 10
      && like(op_name, "*sgemm*", "*scudnn*", "*simt*", "*_ffma*", "*grad*_engine<float*",
              "Cijk_*_S_*", "Cijk_*_SB_*")
      && !like(op_name, "*tf32*", "*tensorop*", "Cijk_*_MI[0-9]*")
    recoverable: task_duration / 2
    estimate: Half of their time; the matrix units are several times as fast, but memory is not
    evidence: multiplies on the ordinary cores, for {mean_duration:time} a call
    advice: Use mixed precision, or allow TF32 with torch.set_float32_matmul_precision("high").

  - id: layout_conversion
    title: Time goes to copies that only change a layout or a type
    when: >
      is_conversion
      && 0.03 < sum(is_conversion * task_duration) / sum((work == "compute") * task_duration) < 0.9
    recoverable: 0.7 * task_duration
    estimate: Seven tenths of their time
    evidence: rearranges data for {mean_duration:time} a call
    advice: Keep one layout and type throughout, such as channels_last, and drop needless
      .contiguous() calls.

  - id: fusible_sequence
    title: Element-wise operators run one after another
    when: fusible_time > 0
    recoverable: fusible_time * 2 / 3
    least_share: 0.01
    estimate: Two thirds of the shorter of each pair, whose result need not go through memory
    evidence: directly follows {fusible_with}, and takes {task_duration:time} a call
    advice: Fuse each run into one kernel, by compiling that part of the model or writing it.

  - id: low_occupancy
    title: Too few warps are resident to hide latency
    race: true
    vendors: &gpus [nvidia, amd, unknown]
    when: >
      work == "compute" && !is_dense_math && mean_duration > 20 && 0 < occupancy < 0.3
      && !first(small_grid, false) && !first(peak_throughput > 0.6, false)
      && !first(roofline_share > 0.5, false)
    recoverable: task_duration * (1 - occupancy / 0.5) / 2
    estimate: Half of the time saved if speed grew with occupancy up to 50%
    evidence: reaches an occupancy of {occupancy:%}
    advice: Use fewer registers or less shared memory for each block, or blocks of 128 to 256 threads.

  - id: small_grid
    title: Kernels launch too few blocks to fill the chip
    race: true
    vendors: *gpus
    when: work == "compute" && mean_duration > 20 && blocks < 0.6 * sm_count
    recoverable: (task_duration - 5 * calls) * (1 - blocks / sm_count) / 2
    estimate: Half of the unused multiprocessors' share of their time
    evidence: launches {blocks} blocks on {sm_count} multiprocessors
    advice: Split the work further, along the reduced axis if need be.

  - id: partial_wave
    title: The last wave of blocks leaves much of the chip idle
    race: true
    vendors: [nvidia]
    when: work == "compute" && mean_duration > 20 && waves > 1 && waves < 0.8 * ceil(waves)
    recoverable: task_duration * (1 - waves / ceil(waves)) / 2
    estimate: Half of the idle share of all waves; a thin wave runs faster than a full one
    evidence: runs {waves} waves
    advice: Choose a tile size that makes whole waves, or use a persistent or Stream-K kernel.

  - id: uncoalesced_access
    title: Neighbouring threads touch distant addresses
    race: true
    vendors: *gpus
    when: uncoalesced_share > 0.2
    recoverable: task_duration * uncoalesced_share / 2
    estimate: Half of the excess sectors' share of their time, since caches absorb some
    evidence: fetches sectors of which {uncoalesced_share:%} are excess
    advice: Let consecutive threads read consecutive elements; turn arrays of structures around.

  - id: shared_bank_conflicts
    title: Bank conflicts serialise access to shared memory
    race: true
    vendors: *gpus
    when: bank_conflict_share >= 0.1
    recoverable: task_duration * bank_conflict_share / 2
    estimate: Half of the repeated accesses' share of their time
    evidence: repeats {bank_conflict_share:%} of its accesses to shared memory
    advice: Pad each row of the shared tile by one element, or swizzle its indices.

fields:
  - id: is_conversion
    about: Whether it only rearranges data; Ascend's TransData has a rule of its own
    value: kind == "layout" && !first(condition_transData_1, false)
