/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_MAIN_H
#define BENCH_MAIN_H

/* The subcommand "bench". */
int bench_main(int argc, char **argv);

#endif /* BENCH_MAIN_H */
