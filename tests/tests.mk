# Tests and linters. `make check T=words` runs only the tests whose names hold one of the words.

UNIT_SOURCES    := $(call find,tests/unit,*.c)
SUPPORT_SOURCES := $(call find,tests/support,*.c)
TOOL_SOURCES    := $(call find,tests/tools,*.c)

SANITIZED       := $(SOURCES:%.c=$(BUILD)/sanitized/%.o)
TEST_LIBRARY    := $(BUILD)/sanitized/libsysalibi.a
TEST_PROGRAM    := $(BUILD)/sanitized/sysalibi
UNIT_TESTS      := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/tests/unit/%)
TEST_TOOLS      := $(TOOL_SOURCES:tests/tools/%.c=$(BUILD)/tests/tools/%)

.PHONY: test check lint format

test:
	@scripts/packages install build test
	@scripts/guest-kernel $(BUILD)/guest || echo "The tests that need a guest's kernel cannot run."
	@$(MAKE) --no-print-directory -j$(JOBS) check

check: $(PROGRAM) $(TEST_PROGRAM) $(UNIT_TESTS) $(TEST_TOOLS)
	@$(PYTHON) tests/run.py $(T)

$(TEST_LIBRARY): $(filter-out %/tui/main.o,$(SANITIZED)) \
                 $(SUPPORT_SOURCES:%.c=$(BUILD)/sanitized/%.o)
	$(call quiet,AR) rm -f $@; $(AR) rcsT $@ $^

$(TEST_PROGRAM): $(SANITIZED)
	$(call quiet,LINK) $(CC) $(SANITIZE) -o $@ $^ $(LDLIBS)

$(BUILD)/tests/unit/%: $(BUILD)/sanitized/tests/unit/%.o $(TEST_LIBRARY)
	$(call quiet,LINK) $(CC) $(SANITIZE) -o $@ $^ $(LDLIBS) -lcmocka

# Small programs for the capture tests to record. A sanitizer would add system calls of its own.
$(BUILD)/tests/tools/%: $(BUILD)/release/tests/tools/%.o
	$(call quiet,LINK) $(CC) $(CFLAGS) -o $@ $^ -pthread

# `make lint FILES='a.c b.py'` checks only those.
SCRIPTS := $(shell grep -rlE '^.!/(usr/)?bin/(env )?(ba)?sh' $(wildcard .ci bpf packaging scripts samples tests)) \
           packaging/sysalibi.bash
FILES   ?= $(call find,core bpf importers tui samples tests,*.[ch]) $(call find,tests,*.py) \
           $(SCRIPTS)

with = $(if $2,$1 $2)

format:
	@$(call with,clang-format -i,$(filter %.c %.h,$(FILES)))

lint: $(patsubst %.c,$(BUILD)/tidy/%.passed,$(filter %.c,$(FILES)))
	@scripts/check-layers
	@$(call with,clang-format --dry-run -Werror,$(filter %.c %.h,$(FILES)))
	@$(call with,flake8,$(filter %.py,$(FILES)))
	@$(call with,shellcheck -x,$(filter $(SCRIPTS),$(FILES)))

# A file is checked again only when it, or a header that it includes, has changed.
tidy_flags = $(if $(filter %.bpf.c,$<),$(BPF_FLAGS),$(C_FLAGS))

$(BUILD)/tidy/%.passed: %.c .clang-tidy | $(SKELETONS)
	$(call quiet,TIDY) clang-tidy --quiet $< -- $(tidy_flags) -fno-caret-diagnostics
	@$(CLANG) $(tidy_flags) -M -MP -MT $@ -MF $(@:.passed=.d) $< && touch $@
