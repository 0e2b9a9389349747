# The CPU stand-in for a GPU, which tests/on-cpu puts in place of the driver and NVRTC. See docs/testing.md.

STANDIN := $(BUILD)/standin
STANDIN_DRIVER := $(call objects,$(call sources,$(addprefix tests/standin/,driver engine compiler)))
STANDIN_OTHERS := $(call objects,tests/standin/nvrtc.c tests/standin/leaks.c)
STANDIN_SHIM := $(patsubst %,tests/standin/device/%.h,abi language intrinsics math memory sync) \
	$(sort $(wildcard tests/standin/ptx/*.h))
STANDIN_LINK = $(CC) -shared -Wl,-soname,$(@F),-z,nodelete,-Bsymbolic-functions $^ -o $@

.PHONY: standin
standin: $(addprefix $(STANDIN)/,libcuda.so.1 libnvrtc.so.13 libleaks.so shim.h sanitizers)

# Never instrumented, whatever the rest is built with: one build serves every sanitizer.
$(STANDIN_DRIVER) $(STANDIN_OTHERS): override CFLAGS = -O2 -g -fvisibility=default -fno-semantic-interposition \
	-fcf-protection=none -DSTANDIN_CXX='"$(CXX)"'

$(STANDIN)/libcuda.so.1: $(STANDIN_DRIVER) | $(STANDIN)/
	@echo "  LINK $@"
	@$(STANDIN_LINK) -lxxhash -lm -ldl -pthread

$(STANDIN)/libnvrtc.so.13: $(call objects,tests/standin/nvrtc.c) $(STANDIN)/libcuda.so.1
	@$(STANDIN_LINK)

$(STANDIN)/libleaks.so: $(call objects,tests/standin/leaks.c) | $(STANDIN)/
	@$(STANDIN_LINK)

# What goes before each kernel's source, as one file.
$(STANDIN)/shim.h: $(STANDIN_SHIM) | $(STANDIN)/
	@awk 'FNR == 1 { print "#line 1 \"" FILENAME "\"" } 1' $^ >$@

$(STANDIN)/sanitizers: | $(STANDIN)/
	@echo "$$($(CXX) -print-file-name=libasan.so):$$($(CXX) -print-file-name=libubsan.so)" >$@

$(STANDIN)/:
	@mkdir -p $@

STANDIN_TESTS := $(patsubst tests/standin/checks/%.c,$(STANDIN)/%,$(wildcard tests/standin/checks/*_test.c))
standin: $(STANDIN_TESTS)

$(STANDIN_TESTS): $(STANDIN)/%: $(call objects,$(addprefix tests/standin/checks/,%.c harness.c)) \
		$(STANDIN)/libcuda.so.1 $(STANDIN)/libnvrtc.so.13
	@$(CC) $(LDFLAGS) $^ -lcmocka -ldl -o $@
