# `make stress [RUNS=100] [SEED=N]` kills the release build at random points, and `make soak` watches
# its memory for half an hour. Both need root.

.PHONY: stress soak

RUNS ?= 100

stress: $(PROGRAM)
	@cd tests && $(PYTHON) -m faults.stress --runs $(RUNS) $(if $(SEED),--seed $(SEED))

soak: $(PROGRAM)
	@cd tests && $(PYTHON) -m faults.soak $(if $(MINUTES),--minutes $(MINUTES)) \
	    $(if $(PAUSE),--pause $(PAUSE)) $(if $(PROGRAMS),--programs $(PROGRAMS))

check: $(BUILD)/tests/faults/stepped_clock.so

$(BUILD)/tests/faults/%.so: tests/faults/%.c | packages-present
	$(call quiet,LINK) $(CC) $(C_FLAGS) $(WARNINGS) $(CFLAGS) -shared -fPIC -o $@ $<
