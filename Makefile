# SPDX-License-Identifier: GPL-2.0
# "make help" lists the targets. Everything is built under $(BUILD).

VERSION := $(shell scripts/build/version)

# A path as a user types it, relative or from "~", made absolute.
absolute = $(if $(1),$(shell realpath -ms -- "$(patsubst ~/%,$(HOME)/%,$(1))"))

override BUILD := $(call absolute,$(or $(BUILD),build))
export BUILD
$(if $(word 2,$(CURDIR))$(word 2,$(BUILD)),$(error kbuild cannot work in a path with spaces))

# The kernel to build the module for, and a source tree for kselftest's files.
running	:= /lib/modules/$(shell uname -r)/build
override KDIR := $(call absolute,$(or $(KDIR),$(running)))
given_ksrc := $(call absolute,$(KSRC))
# Older harnesses lack a macro that the tests use.
harness	:= tools/testing/selftests/kselftest_harness.h
KSRC	?= $(patsubst %/$(harness),%,$(firstword $(shell grep -ls FIXTURE_TEARDOWN_PARENT \
		$(addsuffix /$(harness),$(BUILD)/kernels/tools $(KDIR)/source $(KDIR)))))
override KSRC := $(call absolute,$(KSRC))

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:

.PHONY: all module symbols selftests test test-debug test-latest lint clean help

all: user selftests ## build the module for KDIR, the library, the client and the tests
ifeq ($(KDIR)$(wildcard $(KDIR)),$(running))
	@echo "module: skipped for want of this kernel's headers; install them, or set KDIR"
else
all: module
endif

include user/build.mk
include $(wildcard scripts/*/*.mk)

module: ## build task_diag.ko for KDIR
	@dir=$$(scripts/build/module "$(KDIR)") && echo "module: $$dir/kmod/task_diag.ko"

symbols: ## list the exports that a KDIR with CONFIG_TRIM_UNUSED_KSYMS must keep
	@scripts/build/symbols "$(KDIR)"

selftests: user ## build the collection and install it under build/kselftest
ifeq ($(KSRC),)
	@echo "selftests: skipped for want of recent kernel source; set KSRC, or run 'make test'"
else
	+@scripts/build/selftests "$(KSRC)"
endif

# Elsewhere scripts/test takes the installed kernel.
test_kernels = $(shell bash -c '. scripts/lib.sh; is_debian && echo 6.1 6.12')

test: ## run the tests in guests, on 6.1 and 6.12 or on KERNEL
	@scripts/test $(addprefix -k ,$(or $(KERNEL),$(test_kernels)))

test-debug: ## run them on a kernel with KASAN, lockdep and kmemleak
	@scripts/test -k debug

test-latest: ## the same on the newest kernel that Debian carries
	@scripts/test -k latest

lint: ## run checkpatch, sparse, kernel-doc, shellcheck and mypy
	@scripts/lint

clean: ## remove what was built, but keep the kernels
	$(if $(filter $(CURDIR)/build/%,$(BUILD)/),,$(error $(BUILD) may hold more than we built; remove it yourself))
	rm -rf $(filter-out $(BUILD)/kernels $(BUILD)/locks,$(wildcard $(BUILD)/*))

help: ## print this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 16
	@echo
	@echo "Documentation/install.rst explains KDIR, KSRC, BUILD, PREFIX, LIBDIR and DESTDIR."
