add_library(salvo_cuda STATIC scan.cu stages.cu trace.cu)
target_link_libraries(salvo_cuda PUBLIC salvo_kernels CUDA::cudart)
# Under SALVO_WERROR a kernel that spills registers fails the build.
target_compile_options(salvo_cuda PRIVATE -Xptxas=--warn-on-spills)
