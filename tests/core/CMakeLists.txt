salvo_test(core_test
  SOURCES backend_choice_test.cc batcher_test.cc budget_test.cc digest_test.cc history_test.cc
    still_set_test.cc task_queue_test.cc
  LIBRARIES salvo_backends)
