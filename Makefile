# make              build build/sysalibi; installs nothing
# make demo         install what is missing, build, and open the bundled samples
# make test         install what is missing, build, and run the tests
# make install      copy the program, its manual and its completions under DESTDIR and PREFIX
# make uninstall    remove them
# make deb          make a Debian package in build/
# make lint         check the format and the folders' rules, and run clang-tidy and the script linters
# make format       rewrite the C files in the project's format
# make cross-check  compile for arm64
# make deb-check    install, use and purge the package in a new Debian system; needs root
# make fresh-check  run demo and test in a new Debian system; needs root

BUILD   := build
PROGRAM := $(BUILD)/sysalibi

CLANG   ?= clang
BPFTOOL ?= $(firstword $(shell command -v bpftool) $(wildcard /usr/sbin/bpftool) bpftool)
PYTHON  ?= python3
JOBS    ?= $(shell nproc)
CFLAGS  ?= -O2 -g

LIBRARIES := ncursesw jansson sqlite3 libbpf libelf libpcre2-8 libsodium libzstd zlib libprotobuf-c
WARNINGS  := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
             -Wmissing-prototypes -Wwrite-strings -Wvla -Wundef $(if $(WERROR),-Werror)
SANITIZE  := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

LIBRARY_FLAGS := $(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null)
C_FLAGS := -std=c11 -D_GNU_SOURCE -pthread -I. -isystem $(BUILD)/generated \
           $(filter-out -D_XOPEN_SOURCE% -D_DEFAULT_SOURCE,$(LIBRARY_FLAGS)) $(CPPFLAGS)
LDLIBS  += $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lhttp_parser -lm -pthread

MACHINE   := $(shell uname -m)
BPF_ARCH  ?= $(patsubst aarch64,arm64,$(patsubst x86_64,x86,$(MACHINE)))
BPF_BASE  := -O2 -g -target bpf -mcpu=v3 -I. -Wall $(if $(WERROR),-Werror)
BPF_FLAGS := $(BPF_BASE) -D__TARGET_ARCH_$(BPF_ARCH) -idirafter /usr/include/$(MACHINE)-linux-gnu

find = $(sort $(shell find $(wildcard $1) /dev/null -name '$2'))

BPF_SOURCES  := $(call find,bpf,*.bpf.c)
SOURCES      := $(filter-out $(BPF_SOURCES),$(call find,core bpf importers tui,*.c))
SKELETONS    := $(patsubst %.bpf.c,$(BUILD)/generated/%.skel.h,$(BPF_SOURCES))
OBJECTS      := $(SOURCES:%.c=$(BUILD)/release/%.o)

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all demo clean packages-present

all: $(PROGRAM)

demo:
	@scripts/packages install build
	@$(MAKE) --no-print-directory -j$(JOBS) all
	@$(PROGRAM) demo

clean:
	rm -rf $(BUILD)

packages-present:
	@scripts/packages check build

# Prints a short line in place of the command, unless V=1.
quiet = $(if $V,,@printf '  %-5s %s\n' $1 $@;) mkdir -p $(@D);

$(PROGRAM): $(OBJECTS)
	$(call quiet,LINK) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/release/%.o: %.c | $(SKELETONS) packages-present
	$(call quiet,CC) $(CC) $(C_FLAGS) $(WARNINGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/sanitized/%.o: %.c | $(SKELETONS) packages-present
	$(call quiet,CC) $(CC) $(C_FLAGS) $(WARNINGS) $(SANITIZE) -MD -MP -c -o $@ $<

$(BUILD)/generated/%.bpf.o: %.bpf.c | packages-present
	$(call quiet,BPF) $(CLANG) $(BPF_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/generated/%.skel.h: $(BUILD)/generated/%.bpf.o
	$(call quiet,SKEL) $(BPFTOOL) gen skeleton $< name $(notdir $*)_bpf > $@

$(BUILD)/generated/%.pb-c.c: %.proto | packages-present
	$(call quiet,PROTO) protoc-c --c_out=$(BUILD)/generated $<

$(foreach kind,release sanitized fuzz,$(BUILD)/$(kind)/importers/kernel/gvisor_points.o) \
$(foreach kind,tidy arm64,$(BUILD)/$(kind)/importers/kernel/gvisor_points.passed): \
    $(BUILD)/generated/importers/kernel/gvisor_points.pb-c.c

# The compiler does not list the files that EMBED_FILE pulls in.
EMBEDDED := $(shell grep -H '^EMBED_FILE' $(SOURCES) | sed 's/\.c:[^"]*"\([^"]*\)".*/.o:\1/')
$(foreach rule,$(EMBEDDED),$(foreach kind,release sanitized,$(eval $(BUILD)/$(kind)/$(rule))))

include $(wildcard packaging/*.mk tests/*.mk samples/*.mk)
-include $(call find,$(BUILD),*.d)
