# SPDX-License-Identifier: GPL-2.0
# "make help" lists the targets. Everything is built under $(BUILD).

VERSION := 0.1.0
BUILD	?= $(CURDIR)/build
override BUILD := $(abspath $(BUILD))
export BUILD

# The kernel to build the module for, and a source tree for kselftest's files.
KDIR	?= /lib/modules/$(shell uname -r)/build
KSRC	?= $(patsubst %/tools/testing/selftests/lib.mk,%,$(firstword $(wildcard \
		$(addsuffix /tools/testing/selftests/lib.mk, \
			$(BUILD)/kernels/tools $(KDIR)/source $(KDIR)))))

MAKEFLAGS += --no-print-directory

.PHONY: all module selftests test test-debug test-latest lint clean help

all: user module selftests ## build the module for KDIR, the library, the client and the tests

include user/build.mk
include $(wildcard scripts/*.mk)

module: ## build task_diag.ko for KDIR
	@dir=$$(scripts/build-module "$(KDIR)") && echo "module: $$dir/kmod/task_diag.ko"

selftests: user ## build the collection and install it under build/kselftest
ifeq ($(KSRC),)
	@echo "selftests: skipped for want of kernel source; set KSRC, or run 'make test'"
else
	+@scripts/build-selftests "$(KSRC)"
endif

test: ## run the tests in guests, on 6.1 and 6.12 or on KERNEL
	@scripts/test $(addprefix -k ,$(or $(KERNEL),6.1 6.12))

test-debug: ## run them on a kernel with KASAN, lockdep and kmemleak
	@scripts/test -k debug

test-latest: ## the same on the newest kernel that Debian carries
	@scripts/test -k latest

lint: ## run checkpatch, sparse, kernel-doc, shellcheck and mypy
	@scripts/lint

clean: ## remove what was built, but keep the kernels
	rm -rf $(filter-out $(BUILD)/kernels $(BUILD)/locks,$(wildcard $(BUILD)/*))

help: ## print this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 16
