salvo_library(salvo_threads float_mode.cc repeater.cc task_queue.cc thread_pool.cc)
target_link_libraries(salvo_threads PUBLIC Threads::Threads)
