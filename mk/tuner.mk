# For the tuner's tests: a `tune` whose reduce and bits families have planted faults, a user's program, and an NVML
# that reports trouble.

PLANTED := gen/families/reduce.lua=tests/tuner/planted.lua templates/reduce/planted.cu=tests/tuner/planted.cu \
	gen/families/bits.lua=tests/tuner/planted_bits.lua templates/bits/planted.cu=tests/tuner/planted_bits.cu
PLANTED_BUILD := $(BUILD)/tests/tuner

test-programs: $(addprefix $(PLANTED_BUILD)/,tune application libnvidia-ml.so.1)

$(PLANTED_BUILD)/embedded.c: $(BUILD)/embedded.c $(wildcard tests/tuner/planted*)
	@mkdir -p $(@D)
	@$(EMBED) $(filter-out results/%,$(EMBEDDED)) $(PLANTED) >$@

$(PLANTED_BUILD)/tune: $(TUNE_OBJECTS) $(filter-out %/embedded.o,$(RUNTIME_OBJECTS)) $(PLANTED_BUILD)/embedded.c
	@echo "  LINK $@"
	@$(CC) -I. -fopenmp $(LDFLAGS) $^ $(RUNTIME_LIBS) -o $@

$(PLANTED_BUILD)/application: $(call objects,tests/tuner/application.c) $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	@$(CC) $(LDFLAGS) $^ $(RUNTIME_LIBS) -o $@

$(PLANTED_BUILD)/libnvidia-ml.so.1: tests/tuner/troubled_nvml.c
	@mkdir -p $(@D)
	@$(CC) -shared -fPIC $(WARNINGS) $< -o $@
