// SPDX-License-Identifier: GPL-2.0
/*
 * The page walk behind VMA_STAT and MEM_STAT. The kernel's walker is not
 * exported. The mmap lock keeps the upper tables; each entry is read under the
 * lock of its own table, which keeps the page that it maps.
 */
#include <linux/hugetlb.h>
#include <linux/page_idle.h>

#include "shmem.h"
#include "smaps.h"

/* Shares of a page are summed in fixed point, and rounded as smaps rounds them. */
#define PSS_FRACTION_BITS	12

/* How one entry maps its pages. */
struct mapped {
	struct page *page;
	unsigned int nr_pages;
	bool young;
	bool dirty;
	bool migrating;
};

static __always_inline void add_shares(struct task_diag_smaps *counts, const struct mapped *m,
				       struct folio *folio, bool dirty, u64 *pss)
{
	u64 *as_private = dirty ? &counts->private_dirty : &counts->private_clean;
	u64 *as_shared = dirty ? &counts->shared_dirty : &counts->shared_clean;
	u64 size = (u64)m->nr_pages << PAGE_SHIFT;
	unsigned int i;

	/* A migrating page's map count means nothing. */
	if (m->migrating || folio_ref_count(folio) == 1) {
		*(m->migrating && !TD_MIGRATING_IS_PRIVATE ? as_shared : as_private) += size;
		*pss = size << PSS_FRACTION_BITS;
		return;
	}

	*pss = 0;
	for (i = 0; i < m->nr_pages; i++) {
		bool shared;
		int sharers = td_page_sharers(folio, m->page + i, &shared);

		*(shared ? as_shared : as_private) += PAGE_SIZE;
		*pss += (u32)(PAGE_SIZE << PSS_FRACTION_BITS) / max(sharers, 1);
	}
}

static __always_inline void add_mapped(struct td_smaps *smaps, const struct vm_area_struct *vma,
				       const struct mapped *m)
{
	struct task_diag_smaps *counts = &smaps->counts;
	struct folio *folio = page_folio(m->page);
	u64 pss, size = (u64)m->nr_pages << PAGE_SHIFT;
	bool dirty = m->dirty || folio_test_dirty(folio);

	add_shares(counts, m, folio, dirty, &pss);
	counts->rss += size;
	counts->pss += pss;
	if (dirty)
		counts->pss_dirty += pss;
	if (vma->vm_flags & VM_LOCKED)
		counts->locked += pss;
	if (m->young || folio_test_young(folio) || folio_test_referenced(folio))
		counts->referenced += size;

	if (folio_test_anon(folio)) {
		counts->anonymous += size;
		counts->pss_anon += pss;
		if (!dirty && !folio_test_swapbacked(folio))
			counts->lazy_free += size;
		if (folio_test_ksm(folio))
			smaps->ksm += size;
	} else if (folio_test_swapbacked(folio)) {
		counts->pss_shmem += pss;
	} else {
		counts->pss_file += pss;
	}
}

static void add_pte(struct td_smaps *smaps, const struct vm_area_struct *vma, pte_t pte)
{
	struct mapped m = { .nr_pages = 1 };

	if (pte_present(pte)) {
		if (td_pte_is_special(vma, pte))
			return;
		m.page = pte_page(pte);
		m.young = pte_young(pte);
		m.dirty = pte_dirty(pte);
	} else {
		struct td_absent_entry entry = td_absent_pte(pte);

		if (entry.swapped)
			smaps->counts.swap += PAGE_SIZE;
		if (!entry.page)
			return;
		m.page = entry.page;
		m.migrating = !entry.on_device;
	}
	add_mapped(smaps, vma, &m);
}

static void add_huge_pmd(struct td_smaps *smaps, const struct vm_area_struct *vma, pmd_t pmd)
{
#ifdef CONFIG_TRANSPARENT_HUGEPAGE
	struct mapped m = {
		.nr_pages = HPAGE_PMD_NR,
		.young = pmd_young(pmd),
		.dirty = pmd_dirty(pmd),
		.migrating = !pmd_present(pmd),
	};
	struct folio *folio;

	if (m.migrating)
		m.page = td_absent_pmd(pmd).page;
	else if (!td_pmd_is_special(vma, pmd))
		m.page = pmd_page(pmd);
	if (!m.page)
		return;

	folio = page_folio(m.page);
	if (folio_test_anon(folio))
		smaps->counts.anon_huge_pages += HPAGE_PMD_SIZE;
	else if (folio_test_swapbacked(folio))
		smaps->counts.shmem_pmd_mapped += HPAGE_PMD_SIZE;
	else if (!folio_is_zone_device(folio))
		smaps->counts.file_pmd_mapped += HPAGE_PMD_SIZE;
	add_mapped(smaps, vma, &m);
#endif
}

/* Whether @pmd, which is not empty, stands for a page and not for a table. */
static bool is_huge(pmd_t pmd)
{
	return !pmd_present(pmd) || pmd_leaf(pmd);
}

/* Nothing is mapped in [@addr, @end). Returns the address at which the walk goes on. */
static unsigned long add_hole(struct td_smaps *smaps, const struct vm_area_struct *vma,
			      enum td_shmem_scope shmem, unsigned long addr, unsigned long end)
{
	return unlikely(shmem) ? td_shmem_add(smaps, vma, shmem, addr, end) : end;
}

/*
 * The swapped shared memory behind what @pmd maps, under its lock. It is a pass of its own,
 * so that no other mapping pays for it at each empty entry.
 */
static noinline void add_shmem_behind(struct td_smaps *smaps, const struct vm_area_struct *vma,
				      enum td_shmem_scope shmem, pmd_t pmd, unsigned long addr,
				      unsigned long end)
{
	if (shmem == TD_SHMEM_EVERYWHERE) {
		td_shmem_add(smaps, vma, shmem, addr, end);
		return;
	}
	for (; addr < end && !is_huge(pmd); addr += PAGE_SIZE)
		if (pte_none(ptep_get(pte_offset_kernel(&pmd, addr))))
			td_shmem_add(smaps, vma, shmem, addr, addr + PAGE_SIZE);
}

/*
 * Faults, splits and collapses change a PMD without the mmap lock, and free its
 * table after an RCU grace period. Returns false if it changed before its lock
 * could be had.
 */
static bool add_pmd(struct td_smaps *smaps, struct vm_area_struct *vma, enum td_shmem_scope shmem,
		    pmd_t *slot, unsigned long addr, unsigned long end)
{
	spinlock_t *lock;	/* of the PMD if it is huge, else of its table */
	bool huge, same = true;
	pmd_t pmd;

	rcu_read_lock();
	pmd = READ_ONCE(*slot);
	if (pmd_none(pmd)) {
		add_hole(smaps, vma, shmem, addr, end);
		goto out;
	}

	huge = is_huge(pmd);
	lock = huge ? pmd_lockptr(vma->vm_mm, slot) : pte_lockptr(vma->vm_mm, &pmd);
	spin_lock(lock);
	same = pmd_same(pmd, READ_ONCE(*slot));
	if (unlikely(shmem) && same)
		add_shmem_behind(smaps, vma, shmem, pmd, addr, end);
	if (same && huge) {
		add_huge_pmd(smaps, vma, pmd);
	} else if (same) {
		pte_t *pte = pte_offset_kernel(&pmd, addr);
		pte_t *last = pte + ((end - addr) >> PAGE_SHIFT);

		for (; pte < last; pte++) {
			pte_t entry = ptep_get(pte);

			if (!pte_none(entry))
				add_pte(smaps, vma, entry);
		}
	}
	spin_unlock(lock);
out:
	rcu_read_unlock();
	return same;
}

/* Returns the size of the page. */
static unsigned long add_hugetlb(struct td_smaps *smaps, struct vm_area_struct *vma, pte_t *slot)
{
#ifdef CONFIG_HUGETLB_PAGE
	struct hstate *hstate = hstate_vma(vma);
	spinlock_t *lock = huge_pte_lock(hstate, vma->vm_mm, slot);
	pte_t pte = ptep_get(slot);
	struct page *page = NULL;

	if (pte_present(pte))
		page = pte_page(pte);
	else if (!pte_none(pte))
		page = td_absent_pte(pte).page;

	if (page) {
		bool shared = !TD_MIGRATING_IS_PRIVATE;

		if (pte_present(pte))
			td_page_sharers(page_folio(page), page, &shared);
		/* The kernel initialises the count of sharers only in a table of PMDs. */
		shared |= huge_page_size(hstate) == PMD_SIZE && hugetlb_pmd_shared(slot);
		*(shared ? &smaps->counts.shared_hugetlb : &smaps->counts.private_hugetlb) +=
			huge_page_size(hstate);
	}
	spin_unlock(lock);
#endif
	return huge_page_size(hstate_vma(vma));
}

/* Counts one hugetlb page, what one PMD maps, or a hole. Returns the next address. */
static unsigned long step(struct td_smaps *smaps, struct vm_area_struct *vma, unsigned long addr,
			  unsigned long hugetlb_size, enum td_shmem_scope shmem)
{
	pgd_t *pgd = pgd_offset(vma->vm_mm, addr);
	unsigned long end = vma->vm_end;
	pud_t *pud_slot, pud;
	p4d_t *p4d;
	pmd_t *pmd;

	if (pgd_none(READ_ONCE(*pgd)))
		return add_hole(smaps, vma, shmem, addr, pgd_addr_end(addr, end));
	p4d = p4d_offset(pgd, addr);
	if (p4d_none(READ_ONCE(*p4d)))
		return add_hole(smaps, vma, shmem, addr, p4d_addr_end(addr, end));

	pud_slot = pud_offset(p4d, addr);
	pud = READ_ONCE(*pud_slot);
	if (hugetlb_size >= PUD_SIZE)
		return addr + add_hugetlb(smaps, vma, (pte_t *)pud_slot);
	if (!pud_present(pud) || pud_leaf(pud))
		return add_hole(smaps, vma, shmem, addr, pud_addr_end(addr, end));

	/* Not from the copy: where the PMD is folded, this is the very slot that is given. */
	pmd = pmd_offset(pud_slot, addr);
	end = pmd_addr_end(addr, end);
	if (!hugetlb_size)
		return add_pmd(smaps, vma, shmem, pmd, addr, end) ? end : addr;
	if (hugetlb_size >= PMD_SIZE)
		return addr + add_hugetlb(smaps, vma, (pte_t *)pmd);
	if (pmd_none(READ_ONCE(*pmd)))
		return end;
	return addr + add_hugetlb(smaps, vma, pte_offset_kernel(pmd, addr));
}

/* Processes can share a table of huge pages. The file's lock keeps it from being freed. */
static int step_hugetlb(struct td_fill_ctx *ctx, struct td_smaps *smaps, struct vm_area_struct *vma,
			unsigned long *addr)
{
	unsigned long size = huge_page_size(hstate_vma(vma));
	struct address_space *mapping = vma->vm_file->f_mapping;
	int err;

	if (!td_can_walk_hugetlb(size))
		return -ENODATA;
	err = td_lock_shared(ctx->budget, &mapping->i_mmap_rwsem);
	if (err)
		return err;
	/* The walk may have paused in another mapping, which this one has replaced. */
	*addr = step(smaps, vma, ALIGN_DOWN(*addr, size), size, TD_SHMEM_NOWHERE);
	up_read(&mapping->i_mmap_rwsem);
	return 0;
}

int td_smaps_add(struct td_fill_ctx *ctx, struct td_smaps *smaps, struct vm_area_struct *vma,
		 unsigned long *addr)
{
	enum td_shmem_scope shmem = TD_SHMEM_NOWHERE;
	int err = 0;

	if (unlikely(td_shmem_swapped(vma)))
		shmem = td_shmem_begin(smaps, vma, *addr);
	/* Only pages that were copied on write count in a mapping of raw memory. */
	if ((vma->vm_flags & VM_PFNMAP) && !vma->anon_vma)
		*addr = vma->vm_end;

	while (!err && *addr < vma->vm_end) {
		if (vma->vm_flags & VM_HUGETLB)
			err = step_hugetlb(ctx, smaps, vma, addr);
		else
			*addr = step(smaps, vma, *addr, 0, shmem);
		if (!err && *addr < vma->vm_end)
			err = td_should_yield(ctx->budget, ctx->mm);
	}
	return err;
}

void td_smaps_finish(struct td_smaps *smaps)
{
	struct task_diag_smaps *counts = &smaps->counts;

	counts->pss >>= PSS_FRACTION_BITS;
	counts->pss_dirty >>= PSS_FRACTION_BITS;
	counts->pss_anon >>= PSS_FRACTION_BITS;
	counts->pss_file >>= PSS_FRACTION_BITS;
	counts->pss_shmem >>= PSS_FRACTION_BITS;
	counts->locked >>= PSS_FRACTION_BITS;
}

int td_with_page_walk(struct td_fill_ctx *ctx, int (*fill)(struct td_fill_ctx *ctx))
{
	int err;

	if (!ctx->resume.walking)
		ctx->walk = (struct td_page_walk){};
	err = fill(ctx);
	ctx->resume.walking = err == -EAGAIN;
	return err;
}

static int sum_mappings(struct td_fill_ctx *ctx)
{
	struct td_smaps *smaps = &ctx->walk.smaps;
	unsigned long *addr = &ctx->walk.pos;
	struct vm_area_struct *vma;
	int err = td_lock_mmap(ctx->budget, ctx->mm);

	while (!err && (vma = find_vma(ctx->mm, *addr))) {
		*addr = max(*addr, vma->vm_start);
		err = td_smaps_add(ctx, smaps, vma, addr);
		if (err < 0)
			mmap_read_unlock(ctx->mm);
		else if (err || td_should_yield(ctx->budget, ctx->mm))
			err = td_yield_mmap(ctx->budget, ctx->mm);
	}
	if (!err)
		mmap_read_unlock(ctx->mm);
	return err;
}

int td_fill_mem_stat(struct td_fill_ctx *ctx)
{
	struct td_smaps *smaps = &ctx->walk.smaps;
	size_t size = nla_total_size(sizeof(smaps->counts)) + nla_total_size(sizeof(smaps->ksm));
	int err;

	if (td_room(&ctx->buf) < size)
		return -EMSGSIZE;
	err = td_with_page_walk(ctx, sum_mappings);
	if (err)
		return err;

	td_smaps_finish(smaps);
	td_put_value(&ctx->buf, TASK_DIAG_MEM_STAT, smaps->counts);
	return TD_SMAPS_HAS_KSM ? td_put_u64(&ctx->buf, TASK_DIAG_MEM_STAT_KSM, smaps->ksm) : 0;
}
