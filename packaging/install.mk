# Installing, packaging, and the proofs that sysalibi builds elsewhere. See docs/installing.md.

PREFIX  ?= /usr/local
BINDIR  ?= $(PREFIX)/bin
MANDIR  ?= $(PREFIX)/share/man
DOCDIR  ?= $(PREFIX)/share/doc/sysalibi
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
# Debian's zsh looks in a folder of its own for what lies under /usr.
ZSHDIR  ?= $(PREFIX)/share/zsh/$(if $(and $(filter /usr,$(PREFIX)),$(wildcard /etc/debian_version)),vendor-completions,site-functions)

VERSION := $(shell sed -n 's/.*SYSALIBI_VERSION "\(.*\)"/\1/p' core/base/version.h)
PAGES   := $(wildcard docs/*.md)

.PHONY: install uninstall deb cross-check fresh-check deb-check

# The page is put together here, since it names DOCDIR, and so that root leaves nothing in build/.
install: $(PROGRAM)
	install -D -m 755 $(PROGRAM) "$(DESTDIR)$(BINDIR)/sysalibi"
	install -D -m 644 packaging/sysalibi.bash "$(DESTDIR)$(BASHDIR)/sysalibi"
	install -D -m 644 packaging/sysalibi.zsh "$(DESTDIR)$(ZSHDIR)/_sysalibi"
	install -D -m 644 README.md "$(DESTDIR)$(DOCDIR)/README.md"
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)/docs" $(PAGES)
	page=$$(packaging/make-manual $(PROGRAM) $(VERSION) "$(DOCDIR)") && \
	    printf '%s\n' "$$page" | install -D -m 644 /dev/stdin "$(DESTDIR)$(MANDIR)/man1/sysalibi.1"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/sysalibi" "$(DESTDIR)$(MANDIR)/man1/sysalibi.1" \
	    "$(DESTDIR)$(BASHDIR)/sysalibi" "$(DESTDIR)$(ZSHDIR)/_sysalibi"
	rm -f $(foreach page,README.md $(PAGES),"$(DESTDIR)$(DOCDIR)/$(page)")
	for folder in "$(DESTDIR)$(DOCDIR)/docs" "$(DESTDIR)$(DOCDIR)"; do \
	    [ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; done

deb:
	@scripts/packages install build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s -j$(JOBS) install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/sysalibi
	@packaging/make-deb $(BUILD)/deb $(VERSION) $(BUILD)

# For arm64: the kernel programs are compiled, and every other C file is checked by the compiler.
# Only the C library's headers differ by machine. Debian files curl's among this machine's.
CROSS         := $(BUILD)/arm64
CROSS_HEADERS := -nostdlibinc -isystem /usr/aarch64-linux-gnu/include -isystem $(CROSS)/include \
                 -idirafter /usr/include

cross-check:
	@scripts/packages install build cross
	@$(MAKE) --no-print-directory -j$(JOBS) cross-compile

.PHONY: cross-compile
cross-compile: $(BPF_SOURCES:%.c=$(CROSS)/%.o) $(SOURCES:%.c=$(CROSS)/%.passed)
	@echo "$(words $^) files compile for arm64."

$(CROSS)/include/curl:
	@mkdir -p $(@D) && ln -sfn $(shell pkg-config --variable=includedir libcurl)/curl $@

$(CROSS)/%.bpf.o: %.bpf.c
	$(call quiet,ARM64) $(CLANG) $(BPF_BASE) -D__TARGET_ARCH_arm64 $(CROSS_HEADERS) -MMD -MP -c -o $@ $<

$(CROSS)/%.passed: %.c | $(SKELETONS) $(CROSS)/include/curl
	$(call quiet,ARM64) $(CLANG) --target=aarch64-linux-gnu $(C_FLAGS) $(CROSS_HEADERS) \
	    -Wall -Werror -fsyntax-only -MD -MP -MT $@ -MF $(@:.passed=.d) $< && touch $@

# `make demo` and `make test` in a new Debian system, as root and as an ordinary user.
FRESH_ROOT ?= /var/tmp/sysalibi-fresh-root
WHO        ?= root user

fresh-check:
	@scripts/packages install fresh
	for who in $(WHO); do scripts/fresh-root "$(FRESH_ROOT)" $$who demo test T='$(T)' || exit; done

# Installs what `make deb` has made in such a system, uses it and purges it.
deb-check:
	@scripts/packages install fresh
	scripts/fresh-root "$(FRESH_ROOT)" package $(BUILD)/sysalibi_$(VERSION)_$$(dpkg --print-architecture).deb
