# SPDX-License-Identifier: GPL-2.0
#
# KSFT is the kernel's tools/testing/selftests. TASK_DIAG is the project's top,
# from which the tests take the header, the library and the procfs oracle.
KSFT		?= ..
TASK_DIAG	?= ..

CFLAGS += -std=gnu11 -O2 -g -Wall -pthread -D_GNU_SOURCE= -I. -I$(KSFT) \
	  -I$(TASK_DIAG)/uapi -I$(TASK_DIAG)/user -I$(TASK_DIAG)/user/lib
# A bundle brings the libraries that its machine may lack.
LDFLAGS += -Wl,--as-needed,-rpath,'$$ORIGIN/lib'

# Each *_test in these folders is a test, and is installed without its folder.
# Each programs/NAME.c is a program that tests run.
TOPICS			:= protocol groups access robustness cli
vpath %_test.c $(TOPICS) unit
vpath %.sh $(TOPICS) lib

tests_in = $(sort $(notdir $(wildcard $(addsuffix /*_test.$(2),$(1)))))
TEST_GEN_PROGS		:= $(basename $(call tests_in,$(TOPICS) unit,c)) $(call tests_in,$(TOPICS),sh)
TEST_GEN_PROGS_EXTENDED	:= $(basename $(notdir $(wildcard programs/*.c)))
TEST_GEN_FILES		:= $(notdir $(wildcard lib/*.sh) $(patsubst %.c,%.so,$(wildcard preload/*.c)))
# compat_test.sh skips where there is no 32-bit libc to link with.
ifeq ($(shell echo 'int main(void) {}' | $(CC) -m32 -static -xc -o /dev/null - 2>&1 || echo no),)
TEST_GEN_PROGS_EXTENDED	+= bare_client32
endif
# run_test.sh does so where libproc2's header is missing.
ifneq ($(shell $(CC) -E -include libproc2/pids.h -xc /dev/null > /dev/null 2>&1 || echo no),)
TEST_GEN_PROGS_EXTENDED	:= $(filter-out pids_check,$(TEST_GEN_PROGS_EXTENDED))
endif

ifeq ($(shell grep -ls FIXTURE_TEARDOWN_PARENT $(KSFT)/kselftest_harness.h),)
$(error $(KSFT) has no kselftest harness, or one too old; that of Linux 6.12 or later will do)
endif

OVERRIDE_TARGETS := 1
include $(KSFT)/lib.mk

support_sources := $(wildcard lib/*.c $(patsubst %,$(TASK_DIAG)/user/%/*.c,lib schema procfs))
support_object = $(OUTPUT)/obj/$(subst /,-,$(patsubst $(TASK_DIAG)/%,%,$(1:.c=.o)))
SUPPORT := $(OUTPUT)/libsupport.a
EXTRA_CLEAN := $(OUTPUT)/obj $(SUPPORT) $(OUTPUT)/*.d

define support_rule
$(SUPPORT): $(call support_object,$(1))
$(call support_object,$(1)): $(1)
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) -MMD -MP -c -o $$@ $$<
endef
$(foreach source,$(support_sources),$(eval $(call support_rule,$(source))))

$(SUPPORT):
	$(RM) $@
	$(AR) rcs $@ $^

link = $(CC) $(CFLAGS) $(LDFLAGS) -MMD -MP -o $@ $< $(1) $(SUPPORT) -lmnl $(LDLIBS)

# Nothing refers to startup.c's constructor, so the archive would not supply it.
$(OUTPUT)/%_test: %_test.c $(SUPPORT)
	$(call link,$(call support_object,lib/startup.c))

# This one needs no module, so it does not load any.
$(OUTPUT)/decoder_test: decoder_test.c $(SUPPORT)
	$(call link)

$(OUTPUT)/%.so: preload/%.c
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -fPIC -MMD -MP -o $@ $< -lmnl

$(OUTPUT)/%.sh: %.sh
	cp $< $@

$(OUTPUT)/%: programs/%.c $(SUPPORT)
	$(call link)

# These have more sources in a folder of their name.
$(OUTPUT)/stress $(OUTPUT)/sequences $(OUTPUT)/lateness: $(OUTPUT)/%: programs/%.c $(SUPPORT)
	$(call link,$(wildcard programs/$*/*.c))
$(OUTPUT)/stress: $(wildcard programs/stress/*)
$(OUTPUT)/sequences: $(wildcard programs/sequences/*)
$(OUTPUT)/lateness: $(wildcard programs/lateness/*)

$(OUTPUT)/pids_check: programs/pids_check.c $(SUPPORT)
	$(CC) -E -C -include libproc2/pids.h -xc /dev/null | \
		sed -nE 's|^ *PIDS_([A-Z_]+),? +// +([a-z_]+) .*|ITEM(\1, \2)|p' > $(OUTPUT)/obj/pids_items.h
	$(call link,-I$(OUTPUT)/obj -rdynamic) -lproc2 -ldl

# With -m32, Debian's gcc does not look in the native directory for asm/.
$(OUTPUT)/bare_client32: programs/bare_client.c
	$(CC) $(CFLAGS) -idirafter /usr/include/$$($(CC) -print-multiarch) -m32 -static -MMD -MP -o $@ $<

-include $(wildcard $(OUTPUT)/*.d $(OUTPUT)/obj/*.d)
