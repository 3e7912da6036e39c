function(emulated_program name source)
  add_executable(emulator_${name} ${source})
  target_link_libraries(emulator_${name} PRIVATE salvo_flags)
  target_compile_options(emulator_${name} PRIVATE -Xcompiler=-O0 ${ARGN})
  set_target_properties(emulator_${name} PROPERTIES
    CUDA_ARCHITECTURES 75-virtual OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(emulator_${name} ptx_emulator)
endfunction()

# `run` with the remaining arguments must end with this status, and print this text.
function(emulator_test name status text)
  add_test(NAME Emulator.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/expect ${status} "${text}"
    ${CMAKE_CURRENT_SOURCE_DIR}/../run ${ARGN})
  set_tests_properties(Emulator.${name} PROPERTIES
    ENVIRONMENT PTX_EMULATOR_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 120)
endfunction()

emulated_program(algorithms algorithms.cu)
emulated_program(arithmetic arithmetic.cu)
emulated_program(intrinsics intrinsics.cu)
emulated_program(mistakes mistakes.cu)
emulated_program(runtime runtime.cu)
# Unoptimized PTX has other instructions, and many more calls.
emulated_program(arithmetic_debug arithmetic.cu -G)
emulated_program(intrinsics_debug intrinsics.cu -G)

set(passed "all checks passed")
emulator_test(RunsThrustAndCub 0 ${passed} --strict-ieee ./algorithms)
emulator_test(ComputesAsTheHostDoes 0 ${passed} --strict-ieee ./arithmetic)
emulator_test(ComputesAsTheHostDoesUnoptimized 0 ${passed} --strict-ieee ./arithmetic_debug)
emulator_test(RunsIntrinsics 0 ${passed} --strict-ieee ./intrinsics)
emulator_test(RunsIntrinsicsUnoptimized 0 ${passed} --strict-ieee ./intrinsics_debug)
emulator_test(OrdersStreamsAsDocumented 0 ${passed} --devices 2 --memory 16 ./runtime)

emulator_test(AcceptsACorrectProgram 0 "launch cudaSuccess, wait cudaSuccess" ./mistakes none)
emulator_test(RefusesAFusableMultiply 70 -fmad=false --strict-ieee ./mistakes fusable)
emulator_test(RefusesAnApproximation 70 approximates --strict-ieee ./mistakes approximate)
emulator_test(RefusesAnEmptyGrid 0 "launch cudaErrorInvalid" ./mistakes empty-grid)
emulator_test(RefusesAnUnknownFunctionPointer 70 "through a pointer" ./mistakes function-pointer)
emulator_test(CatchesAStorePastTheEnd 70 "of device memory" ./mistakes past-end)
emulator_test(CatchesAStoreBeforeTheStart 70 "of device memory" ./mistakes before-start)
emulator_test(CatchesUseAfterFree 70 "of device memory" ./mistakes freed)
emulator_test(CatchesAnotherDevicesMemory 70 "of device memory" --devices 2 ./mistakes other-device)
emulator_test(CatchesAHostPointer 70 "of host memory" ./mistakes host-pointer)
emulator_test(CatchesAMisalignedStore 70 misaligned ./mistakes misaligned)
emulator_test(CatchesAStackOverflow 70 "of local memory" ./mistakes stack)
emulator_test(CatchesLanesThatNeverArrive 70 "never arrive" ./mistakes shuffle)
emulator_test(CatchesADestroyedStream 70 "after cudaStreamDestroy" ./mistakes destroyed-stream)
emulator_test(CatchesAFailedAssertion 70 "assertion failed: x == 0" ./mistakes assert)
emulator_test(PrintsFromAKernel 70 "x is 3, half is 1.5, so" ./mistakes assert)
emulator_test(ShowsAMissingWait 0 stale ./mistakes no-wait)
emulator_test(HonoursAWait 0 fresh ./mistakes wait)

emulator_test(HasNoDeviceIfAsked 1 cudaErrorNoDevice --devices 0 ./mistakes none)
emulator_test(FailsAnAllocation 1 cudaErrorMemoryAllocation --fail malloc:1 ./mistakes none)
emulator_test(FailsALaunch 0 "launch cudaErrorLaunchOutOfResources, wait cudaSuccess"
  --fail launch:1 ./mistakes none)
emulator_test(LosesADevice 0 "launch cudaSuccess, wait cudaErrorLaunchFailure"
  --fail lost:1 ./mistakes none)
emulator_test(HangsALaunch 124 "" --fail hang:1 timeout 1 ./mistakes none)
emulator_test(CountsALaunch 0 [["active_lanes": 1.00, "double_instructions": 0, "global_sectors": 1,]]
  --counters counters.jsonl sh -c "./mistakes none && cat counters.jsonl")
emulator_test(ListsTraffic 0 [[{"event": "download", "bytes": 4}]]
  --traffic traffic.jsonl sh -c "./mistakes wait && cat traffic.jsonl")
emulator_test(RefusesAWrongOption 2 usage: --devices 9 true)
