salvo_library(salvo_tree binary_builder.cc split.cc wide_builder.cc)
target_link_libraries(salvo_tree PUBLIC salvo_kernels)
