# `make bench` and `make bench-draws`, which need nvcc and a GPU, and `make bench-python`, which needs PyTorch and a GPU.
# docs/benchmark.md explains them and these variables.

NVCC ?= $(CUDA_HOME)/bin/nvcc
CXXFLAGS ?= -O1
BENCH_ARCH ?= native
BENCH_FAMILIES ?= $(basename $(notdir $(wildcard tune/bench/cub/*.cu)))
CUB_INCLUDE ?=
BENCH_FLAGS ?=
DRAWS ?= 300

BENCH_OBJECTS := $(patsubst %.cc,$(BUILD)/obj/%.o,$(wildcard tune/bench/*.cc)) $(RUNTIME_OBJECTS) \
	$(call objects,$(call sources,tune/bench tune/measure tune/records tune/report) $(WORKLOAD_SOURCES) \
		$(addprefix tune/cli/,child.c command.c json.c parse.c pool.c progress.c replace.c))
LINK_BENCH = $(CXX) -fopenmp $(LDFLAGS) $(filter %.o,$^) $(RUNTIME_LIBS) -lbenchmark -o $@

$(BUILD)/obj/%.o: %.cc | $(DESCRIBED_HEADERS)
	@mkdir -p $(@D)
	@echo "  CXX $<"
	@$(CXX) -std=gnu++17 $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

# $(call remember,TEXT) makes a file change whenever TEXT does.
remember = mkdir -p $(@D) && { echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@; }
$(BUILD)/cub/compiler: FORCE
	@$(call remember,$(NVCC) $(BENCH_ARCH) $(CUB_INCLUDE))
$(BUILD)/cub/families: FORCE
	@$(call remember,$(BENCH_FAMILIES))

# $(call compile_cub,BENCH_DRAWS)
define compile_cub
	@mkdir -p $(@D)
	@echo "  NVCC $<"
	@$(NVCC) -std=c++17 -O3 -DNDEBUG -arch=$(BENCH_ARCH) --extended-lambda -Werror all-warnings -DBENCH_DRAWS=$(1) \
		$(addprefix -I,$(CUB_INCLUDE)) -I. -I$(BUILD) -Iruntime/include -MMD -MP -c $< -o $@
endef
$(BUILD)/cub/bench/%.o: tune/bench/cub/%.cu $(BUILD)/cub/compiler | $(DESCRIBED_HEADERS)
	$(call compile_cub,0)
$(BUILD)/cub/bench-draws/%.o: tune/bench/cub/%.cu $(BUILD)/cub/compiler | $(DESCRIBED_HEADERS)
	$(call compile_cub,1)

$(BUILD)/bench: $(BENCH_FAMILIES:%=$(BUILD)/cub/bench/%.o)
$(BUILD)/bench-draws: $(BENCH_FAMILIES:%=$(BUILD)/cub/bench-draws/%.o)
$(BUILD)/bench $(BUILD)/bench-draws: $(BENCH_OBJECTS) $(BUILD)/cub/families
	@echo "  LINK $@"
	@$(LINK_BENCH) -L$(CUDA_HOME)/lib64 -lcudart_static -lrt

.PHONY: bench bench-draws bench-python
add_pytorch_cells = if python3 -c 'import importlib.util as u; exit(not u.find_spec("torch"))'; \
	then python3 -B tune/bench/pytorch.py $(1); else echo "python3 has no PyTorch, so there are no pytorch cells."; fi

bench: packages
	@$(MAKE) --no-print-directory -j$$(nproc) $(BUILD)/bench
	@$(BUILD)/bench $(BENCH_FLAGS)
	@$(call add_pytorch_cells,$(BENCH_FLAGS))

bench-draws: packages
	@$(MAKE) --no-print-directory -j$$(nproc) $(BUILD)/bench-draws
	@$(BUILD)/bench-draws --draws=$(DRAWS) $(BENCH_FLAGS)
	@$(call add_pytorch_cells,--draws=$(DRAWS) $(BENCH_FLAGS))

bench-python: packages
	@$(MAKE) --no-print-directory -j$$(nproc) python
	@PYTHONPATH=$(BUILD)/python python3 -B tune/bench/python_draws.py $(BENCH_FLAGS)

test-programs: $(BUILD)/tests/bench
$(BUILD)/tests/bench: $(BENCH_OBJECTS) $(BUILD)/obj/tests/measure/planted_baseline.o
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(LINK_BENCH)
