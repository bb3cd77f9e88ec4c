// SPDX-License-Identifier: GPL-2.0
/* Reads a target's memory without sleeping, which get_user_pages_remote() may do. */
#include <linux/highmem.h>

#include "compat/mm.h"
#include "peek.h"

/* The mmap lock keeps the tables down to the PMD. */
static pmd_t *find_pmd(struct mm_struct *mm, unsigned long addr)
{
	pgd_t *pgd = pgd_offset(mm, addr);
	p4d_t *p4d;
	pud_t *pud;

	if (pgd_none(READ_ONCE(*pgd)))
		return NULL;
	p4d = p4d_offset(pgd, addr);
	if (p4d_none(READ_ONCE(*p4d)))
		return NULL;
	pud = pud_offset(p4d, addr);
	if (!pud_present(READ_ONCE(*pud)) || pud_leaf(READ_ONCE(*pud)))
		return NULL;
	return pmd_offset(pud, addr);
}

/* RCU keeps the table until its lock is had, and that lock keeps the page. */
static bool peek_in_page(struct vm_area_struct *vma, unsigned long addr, void *to, size_t len)
{
	pmd_t pmd, *slot = find_pmd(vma->vm_mm, addr);
	spinlock_t *lock;	/* of the table */
	bool done = false;

	if (!slot)
		return false;
	pmd = READ_ONCE(*slot);
	if (!pmd_present(pmd) || pmd_leaf(pmd))
		return false;

	lock = pte_lockptr(vma->vm_mm, &pmd);
	spin_lock(lock);
	if (pmd_same(pmd, READ_ONCE(*slot))) {
		pte_t pte = ptep_get(pte_offset_kernel(&pmd, addr));

		done = pte_present(pte) && !pte_protnone(pte) && !td_pte_is_special(vma, pte);
		if (done)
			memcpy_from_page(to, pte_page(pte), offset_in_page(addr), len);
	}
	spin_unlock(lock);
	return done;
}

bool td_peek(struct mm_struct *mm, unsigned long addr, void *to, size_t len)
{
	struct vm_area_struct *vma = vma_lookup(mm, addr);

	if (!vma || len > vma->vm_end - addr || !vma_is_anonymous(vma) ||
	    (vma->vm_flags & (VM_READ | VM_IO | VM_PFNMAP)) != VM_READ)
		return false;

	while (len) {
		size_t part = min_t(size_t, len, PAGE_SIZE - offset_in_page(addr));

		if (!peek_in_page(vma, addr, to, part))
			return false;
		addr += part;
		to += part;
		len -= part;
	}
	return true;
}
