# For the tests of the library inside other programs.

$(BUILD)/tests/device/programs/threads_test: private override LDFLAGS += -Wl,--wrap=wt_compile
$(BUILD)/tests/gpu/runtime_api_test: private RUNTIME_LIBS += -L$(CUDA_HOME)/lib64 -lcudart_static -lrt
