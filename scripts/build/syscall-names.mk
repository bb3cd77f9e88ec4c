# SPDX-License-Identifier: GPL-2.0
# The names of system calls, for taskdiag ps and taskdiag show.

$(BUILD)/user/cli/output/names.o: $(BUILD)/user/syscall-names.h
$(BUILD)/user/cli/output/names.o: USER_CFLAGS += -I$(BUILD)/user

$(BUILD)/user/syscall-names.h: scripts/build/syscall-names
	@echo "  GEN     $(@F)"
	@mkdir -p $(@D)
	@scripts/build/syscall-names $(CC) $(CPPFLAGS) > $@.tmp
	@mv $@.tmp $@
