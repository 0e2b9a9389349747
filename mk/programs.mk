# For the tests of the library inside other programs.

HOSTS := $(BUILD)/tests/programs
LINK_TEST = $(CC) -fopenmp $(LDFLAGS) $^ $(RUNTIME_LIBS) -lcmocka -o $@

test-programs: $(addprefix $(HOSTS)/,plain own_lua other_lua own_sqlite nvtx_tool.so faults threads compiles one_job)

$(BUILD)/tests/device/programs/threads_test $(HOSTS)/threads: private override LDFLAGS += -Wl,--wrap=wt_compile
$(BUILD)/tests/gpu/runtime_api_test: private RUNTIME_LIBS += -L$(CUDA_HOME)/lib64 -lcudart_static -lrt

# A user's program, alone and with parts that it exports, as a host of plug-ins does.
$(HOSTS)/own_lua: private HOST_LIBS = -Wl,-Bstatic $(firstword $(shell pkg-config --libs-only-l lua5.4)) -Wl,-Bdynamic
$(HOSTS)/own_sqlite: private HOST_LIBS = -l:libsqlite3.a
$(addprefix $(HOSTS)/,own_lua other_lua own_sqlite): $(HOSTS)/%: tests/programs/%.c
$(addprefix $(HOSTS)/,plain own_lua other_lua own_sqlite): tests/programs/every_call.c tests/programs/calls.h \
		$(BUILD)/libwarptune.so | $(HOSTS)/
	@echo "  LINK $@"
	@$(CC) -std=c11 $(WARNINGS) $(INCLUDES) $(filter %.c,$^) -rdynamic $(LDFLAGS) $(HOST_LIBS) -L$(BUILD) \
		-L$(CUDA_HOME)/lib64/stubs -Wl,-rpath,'$$ORIGIN/../..' -lwarptune -lcuda -lm -o $@

$(HOSTS)/nvtx_tool.so: tests/programs/nvtx_tool.c | $(HOSTS)/
	@$(CC) -shared -fPIC $(WARNINGS) $(INCLUDES) $< -o $@

$(HOSTS)/compiles $(HOSTS)/one_job: $(HOSTS)/%: $(BUILD)/obj/tests/programs/%.o $(RUNTIME_OBJECTS) \
		$(BUILD)/tests/libsupport.a | $(HOSTS)/
	@echo "  LINK $@"
	@$(LINK_TEST)

$(HOSTS)/faults: $(call objects,tests/programs/faults.c tests/programs/allocations.c) $(RUNTIME_OBJECTS) \
		$(BUILD)/tests/libsupport.a | $(HOSTS)/
	@echo "  LINK $@"
	@$(LINK_TEST) $(foreach name,malloc calloc realloc reallocarray strdup opendir asprintf,-Wl,--wrap=$(name))

$(BUILD)/tsan/%.o: %.c | $(DESCRIBED_HEADERS)
	@mkdir -p $(@D)
	@$(COMPILE) -O1 -fsanitize=thread -c $< -o $@
$(RUNTIME_SOURCES:%.c=$(BUILD)/tsan/%.o): $(BUILD)/settings

$(HOSTS)/threads: $(patsubst %.c,$(BUILD)/tsan/%.o,tests/device/programs/threads_test.c $(RUNTIME_SOURCES)) \
		$(BUILD)/obj/embedded.o $(BUILD)/tests/libsupport.a | $(HOSTS)/
	@echo "  LINK $@"
	@$(LINK_TEST) -fsanitize=thread

$(HOSTS)/:
	@mkdir -p $@
