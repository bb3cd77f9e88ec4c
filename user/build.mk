# SPDX-License-Identifier: GPL-2.0
# libtaskdiag, the procfs oracle and the taskdiag client.

CFLAGS	?= -O2 -g
USER_CFLAGS = -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -Iuapi -Iuser -Iuser/lib \
	      -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	      $(if $(WERROR),-Werror) $(CPPFLAGS) $(CFLAGS)

SONAME	:= libtaskdiag.so.1

objects_in = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $(1)/*.c $(1)/*/*.c $(1)/*/*/*.c))
lib_objects	:= $(call objects_in,user/lib) $(call objects_in,user/schema)
procfs_objects	:= $(call objects_in,user/procfs)
cli_objects	:= $(call objects_in,user/cli)

client_inputs	 := $(cli_objects) $(BUILD)/libprocfs.a $(BUILD)/libtaskdiag.a
client_libraries := -lmnl -lncursesw -ltinfo

.PHONY: user
user: $(BUILD)/taskdiag $(BUILD)/$(SONAME) ## build the library and the client alone

$(lib_objects): USER_CFLAGS += -fPIC -fno-semantic-interposition -fno-plt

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

# A bundle's copy of the client looks for its libraries beside itself.
$(BUILD)/bundle/taskdiag: private RPATH = -Wl,-rpath,'$$ORIGIN/lib'

$(BUILD)/taskdiag $(BUILD)/bundle/taskdiag: $(client_inputs)
	@echo "  LD      $(@:$(BUILD)/%=%)"
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(RPATH) -o $@ $^ $(client_libraries)

-include $(patsubst %.o,%.d,$(lib_objects) $(procfs_objects) $(cli_objects))
