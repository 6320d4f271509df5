# `make fuzz` runs each libFuzzer target for FUZZ_SECONDS; `make fuzz F='name...'` runs some.

FUZZ_SECONDS ?= 60
F            ?= $(basename $(notdir $(call find,tests/fuzz,*.c)))

FUZZ         := $(BUILD)/fuzz
FUZZED       := $(filter importers/% bpf/decode/dns.c bpf/stream/receiver.c core/case/seal.c core/link/tree.c \
                    $(foreach part,base mask model monitors shell text,core/$(part)/%),$(SOURCES))

.PHONY: fuzz

fuzz: $(F:%=$(FUZZ)/bin/%)
	@$(PYTHON) tests/fuzz/run.py $(FUZZ) $(FUZZ_SECONDS) $(F)

$(FUZZ)/%.o: %.c | packages-present
	$(call quiet,CC) $(CLANG) $(C_FLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MD -MP -c -o $@ $<

$(FUZZ)/libfuzzed.a: $(FUZZED:%.c=$(FUZZ)/%.o)
	$(call quiet,AR) rm -f $@; $(AR) rcsT $@ $^

$(FUZZ)/bin/%: $(FUZZ)/tests/fuzz/%.o $(FUZZ)/libfuzzed.a
	$(call quiet,LINK) $(CLANG) $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LDLIBS)
