# Languages, and the flags that every target of ours is built with.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# All of the engine also goes into libsalvo, which shows nothing but its C functions.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_package(Threads REQUIRED)

if(SALVO_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    # Machine code for sm_75, and PTX that any later GPU compiles when the server starts.
    set(CMAKE_CUDA_ARCHITECTURES "75" CACHE STRING "CUDA architectures")
    set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
    enable_language(CUDA)
    if(CMAKE_VERSION VERSION_LESS 3.25.2)
      # Debian 12's fails without this library, which CUDA no longer has and we never link.
      set(CUDA_nvToolsExt_LIBRARY unused CACHE FILEPATH "")
    endif()
    find_package(CUDAToolkit REQUIRED)
    # CMake 3.25 knows no C++20 for nvcc, and would put -std=c++17 after a flag of our own.
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  else()
    message(STATUS "No nvcc: building without the cuda backend")
    set(SALVO_CUDA OFF)
  endif()
endif()

add_library(salvo_flags INTERFACE)
target_include_directories(salvo_flags INTERFACE ${PROJECT_SOURCE_DIR})
if(NOT PROJECT_IS_TOP_LEVEL)
  # Games often set the opposite of these for their whole build.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-fexceptions;-frtti>")
endif()
# A fused multiply-add rounds once where the source rounds twice, so a compiler that is free to
# fuse gives other bits.
target_compile_options(salvo_flags INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wconversion;-Wno-sign-conversion>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-Xcompiler=-ffp-contract=off>")
if(SALVO_WERROR)
  target_compile_options(salvo_flags INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(SALVO_SANITIZE)
  # Generated code is built this way too: protobuf's containers are annotated.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${SALVO_SANITIZE}>"
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
  add_link_options(-fsanitize=${SALVO_SANITIZE})
  if(SALVO_SANITIZE STREQUAL thread)
    # With this macro protobuf's maps get members that its library knows nothing of. The standard
    # library must still be told.
    add_compile_options(-U__SANITIZE_THREAD__ -D_GLIBCXX_TSAN=1)
  endif()
endif()

# A library of ours. Its files are compiled as one unit, because parsing headers is most of the
# time that a build or a lint takes; so names that are private to a file must differ between files.
function(salvo_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC salvo_flags)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
