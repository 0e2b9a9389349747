# `make reports` writes the reports under results/ from the JSON there, and their HTML pages under $(BUILD)/reports.

RESULT_FOLDERS = $(sort $(patsubst %/,%,$(dir $(wildcard $(patsubst %,results/*/%*.json,policies trials bench draws)))))

$(call objects,tune/report/files.c): $(wildcard tune/report/*.css tune/report/*/*.sql)
# Link-time optimisation loses the symbols that its assembly defines.
$(call objects,tune/report/files.c): override CFLAGS += -fno-lto

.PHONY: reports
reports: packages
	@$(MAKE) --no-print-directory -j$$(nproc) $(BUILD)/tune
	@test -n "$(RESULT_FOLDERS)" || { echo "results/ has no GPU's folder: see docs/reports.md"; exit 1; }
	@for folder in $(RESULT_FOLDERS); do \
		$(BUILD)/tune report $$folder --out $$folder --html $(BUILD)/reports/$${folder#results/}.html || exit; \
	done
	@$(BUILD)/tune report $(RESULT_FOLDERS) --summary --out results --html $(BUILD)/reports/index.html >/dev/null
	@echo "Wrote results/README.md and $(BUILD)/reports/index.html"
