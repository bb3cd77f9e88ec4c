/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User-Mode Linux makes every SMP barrier a fence instruction, though it runs on the same CPUs
 * as an x86 kernel, whose ordering needs few. The native benchmark would time fences that no
 * real kernel has. asm-generic/barrier.h keeps each of these that it finds defined.
 */
#ifndef TD_COMPAT_BARRIERS_H
#define TD_COMPAT_BARRIERS_H

#ifdef CONFIG_UML_X86
/* x86 reorders nothing but a store with a later load, and no access with an atomic one. */
#define __smp_rmb()			barrier()
#define __smp_wmb()			barrier()
#define __smp_mb__before_atomic()	barrier()
#define __smp_mb__after_atomic()	barrier()
#define __smp_store_release(to, value)	({ barrier(); WRITE_ONCE(*(to), value); })
#define __smp_load_acquire(from) ({					\
	__unqual_scalar_typeof(*(from)) __loaded = READ_ONCE(*(from));	\
									\
	barrier();							\
	(typeof(*(from)))__loaded;					\
})
#endif

#endif /* TD_COMPAT_BARRIERS_H */
