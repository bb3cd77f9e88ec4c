# SPDX-License-Identifier: GPL-2.0
# libtaskdiag, the procfs oracle, the taskdiag client and its library for procps.

CFLAGS	?= -O2 -g
USER_CFLAGS = -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -Iuapi -Iuser -Iuser/lib \
	      -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	      $(if $(WERROR),-Werror) $(CPPFLAGS) $(CFLAGS)

SONAME	:= libtaskdiag.so.1

objects_in = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)/*.c $(1)/*/*.c $(1)/*/*/*.c))
lib_objects	:= $(call objects_in,user/lib) $(call objects_in,user/schema)
procfs_objects	:= $(call objects_in,user/procfs)
common_objects	:= $(call objects_in,user/common)
bench_objects	:= $(patsubst %.c,$(BUILD)/%.o,$(wildcard user/bench/*.c))
cli_objects	:= $(call objects_in,user/cli) $(bench_objects) $(common_objects)
procps_objects	:= $(call objects_in,user/procps) $(common_objects)

# Empty without libproc2's header. The name of its file stands for its version.
libproc2	:= $(shell $(CC) $(CPPFLAGS) -E -include libproc2/pids.h -xc /dev/null \
		     > /dev/null 2>&1 && realpath -e "$$($(CC) $(LDFLAGS) -print-file-name=libproc2.so)")
procps_library	:= $(if $(libproc2),$(BUILD)/taskdiag-procps.so)

client_inputs	 := $(cli_objects) $(BUILD)/libprocfs.a $(BUILD)/libtaskdiag.a
client_libraries := -lmnl -lncursesw -ltinfo

.PHONY: user
user: $(BUILD)/taskdiag $(BUILD)/$(SONAME) $(procps_library) ## build the library and the client alone
ifeq ($(libproc2),)
	@echo "taskdiag run: skipped for want of libproc2's header; install libproc2-dev"
endif

$(lib_objects) $(procps_objects): USER_CFLAGS += -fPIC -fno-semantic-interposition -fno-plt
$(BUILD)/user/procps/real.o: USER_CFLAGS += -DLIBPROC2_FILE='"$(notdir $(libproc2))"'
$(call objects_in,user/procps): $(libproc2)

$(BUILD)/user/%.o: user/%.c user/build.mk Makefile
	@echo "  CC      $<"
	@mkdir -p $(@D)
	@$(CC) $(USER_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libtaskdiag.a: $(lib_objects)
$(BUILD)/libprocfs.a: $(procfs_objects)
$(BUILD)/%.a:
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/$(SONAME): $(lib_objects) user/lib/libtaskdiag.map
	@echo "  LD      $(@F)"
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,defs \
		-Wl,--version-script=user/lib/libtaskdiag.map -o $@ $(lib_objects) -lmnl

# It has a copy of libtaskdiag that the program cannot see.
$(BUILD)/taskdiag-procps.so $(BUILD)/bundle/taskdiag-procps.so: $(procps_objects) \
		$(BUILD)/libtaskdiag.a user/procps/procps.map
	@echo "  LD      $(@:$(BUILD)/%=%)"
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,defs,--version-script=user/procps/procps.map \
		$(RPATH) -o $@ $(filter-out %.map,$^) -lmnl -ldl -pthread

# A bundle's copies look for their libraries beside themselves.
$(BUILD)/bundle/taskdiag $(BUILD)/bundle/taskdiag-procps.so: private RPATH = -Wl,-rpath,'$$ORIGIN/lib'

$(BUILD)/taskdiag $(BUILD)/bundle/taskdiag: $(client_inputs)
	@echo "  LD      $(@:$(BUILD)/%=%)"
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(RPATH) -o $@ $^ $(client_libraries)

-include $(patsubst %.o,%.d,$(lib_objects) $(procfs_objects) $(cli_objects) $(procps_objects))
