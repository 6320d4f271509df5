# `make samples` records the scenarios again. It needs root. The next build embeds the result.

.PHONY: samples

samples: $(PROGRAM) $(BUILD)/samples/listener
	@scripts/packages install samples
	samples/record.sh $^ samples/scenarios scripted-samples $(BUILD)/samples/samples.case
	zstd -q -19 -c $(BUILD)/samples/samples.case >samples/samples.case.zst

# `make held-out` records scenarios that are not bundled, and measures the monitors on them.
.PHONY: held-out

HELD_OUT ?= samples/held-out

held-out: $(PROGRAM) $(BUILD)/samples/listener
	@scripts/packages install samples
	samples/record.sh $^ $(HELD_OUT) scripted-held-out $(BUILD)/samples/held-out.case
	$(PROGRAM) budget --case $(BUILD)/samples/held-out.case --unit trajectory --budget 5% \
	    --monitor combined --monitor kernel --monitor transcript

$(BUILD)/samples/listener: $(BUILD)/release/samples/listener.o
	$(call quiet,LINK) $(CC) $(CFLAGS) -o $@ $^

# `make screenshots` captures the manual's views of the samples again. It needs tmux.
.PHONY: screenshots

screenshots: $(PROGRAM)
	scripts/screenshots $(PROGRAM) README.md docs/screen.md
