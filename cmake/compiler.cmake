set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Only the folders that loop over tensors ask for -O3; the rest compiles faster without.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With a base folder, another checkout of the same code hits the cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi)

# Code that merely moves can change its time by a third.
add_compile_options(-falign-functions=64)

if(OPGAUGE_SANITIZE)
  add_compile_options(-fsanitize=${OPGAUGE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OPGAUGE_SANITIZE})
endif()

# The kernels are optimised in every build: at -O0 they would leave shared inline functions behind,
# compiled for an instruction set that the CPU may lack.
set(OPGAUGE_KERNEL_FLAGS -O2 -ffp-contract=fast -falign-loops=64 -fno-strict-aliasing)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Scheduling before registers are assigned makes the tiles spill on Arm.
  list(APPEND OPGAUGE_KERNEL_FLAGS -fno-schedule-insns)
  # GCC 12 warns about its own headers: AVX-512's "undefined" vectors, and std::string's +.
  list(APPEND OPGAUGE_KERNEL_FLAGS -Wno-maybe-uninitialized -Wno-uninitialized)
  add_compile_options(-Wno-restrict)
endif()
