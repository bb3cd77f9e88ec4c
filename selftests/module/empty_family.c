// SPDX-License-Identifier: GPL-2.0
/* Loads and unloads only while nobody holds generic netlink's global locks. */
#include <linux/module.h>
#include <net/genetlink.h>

static struct genl_family empty_family __ro_after_init = {
	.name	= "empty_family",
	.module	= THIS_MODULE,
};

module_driver(empty_family, genl_register_family, genl_unregister_family);

MODULE_DESCRIPTION("A generic-netlink family without commands, for the task_diag selftests");
MODULE_LICENSE("GPL");
