// SPDX-License-Identifier: GPL-2.0
/* Loads the iterators of a BPF object, and pins them where "taskdiag bench" looks. */
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <bpf/libbpf.h>

#include "bench/bpf_records.h"

static void attach_and_pin(struct bpf_program *program)
{
	struct bpf_link *link = bpf_program__attach_iter(program, NULL);
	char path[PATH_MAX];

	snprintf(path, sizeof(path), BPF_PIN_DIR "/%s", bpf_program__name(program));
	unlink(path);
	if (!link || bpf_link__pin(link, path))
		err(EXIT_FAILURE, "cannot pin %s", path);
}

int main(int argc, char **argv)
{
	struct bpf_program *program;
	struct bpf_object *object;

	if (argc != 2)
		errx(2, "usage: pin-iterators iterators.bpf.o");
	if (access("/sys/kernel/btf/vmlinux", F_OK))
		errx(EXIT_FAILURE, "this kernel has no BTF, which BPF iterators need");
	object = bpf_object__open_file(argv[1], NULL);
	if (!object || bpf_object__load(object))
		err(EXIT_FAILURE, "cannot load %s", argv[1]);
	bpf_object__for_each_program(program, object)
		attach_and_pin(program);
	return EXIT_SUCCESS;
}
