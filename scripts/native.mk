# SPDX-License-Identifier: GPL-2.0
# The benchmark on the real CPU.

.PHONY: bench-native

bench-native: ## run the benchmark on the real CPU; takes ARGS and BASELINE=COMMIT
	@scripts/setup build vm
	@scripts/bench-native $(addprefix --baseline=,$(BASELINE)) $(ARGS)
