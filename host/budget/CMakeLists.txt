salvo_library(salvo_budget machine_memory.cc memory_budget.cc work_meter.cc)
target_link_libraries(salvo_budget PUBLIC Threads::Threads)
