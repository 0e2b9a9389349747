# `make run`: the first thing to try. scripts/run has the steps.

.PHONY: run
run: packages
	@$(MAKE) --no-print-directory -j$$(nproc) all $(BUILD)/examples/byte_stats
	@BUILD=$(BUILD) scripts/run
