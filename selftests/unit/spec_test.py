#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The YNL spec is valid, and says what the header says."""

import re
import sys

sys.dont_write_bytecode = True
from c_header import Header
from tap import TOP, case, run, same
from ynl_client import SCHEMA, SPEC, YNL

sys.path.append(str(YNL))
from lib import SpecFamily

HEADER = TOP / "uapi/linux/task_diag.h"
ONLY_ON_THE_FILE = ("final", "final-rss-peak", "final-program-peak", "lost", "checks", "cause",
                    "advice")


def c_name(*parts):
    return "".join(parts).replace("-", "_")


def attributes():
    for attr_set in spec.attr_sets.values():
        for attr in attr_set.attrs.values():
            yield c_name(attr_set.yaml["name-prefix"], attr.name).upper(), attr


@case
def the_schema_accepts_it():
    SpecFamily(str(SPEC), str(SCHEMA))


@case
def every_number_agrees():
    numbers = {c_name(spec["c-version-name"]).upper(): spec["version"]}
    strings = {c_name(spec["c-family-name"]).upper(): spec.name}
    numbers.update((name, attr.value) for name, attr in attributes())
    for op in spec.msgs.values():
        numbers[c_name(spec["operations"]["name-prefix"], op.name).upper()] = op.value
    for item in spec["definitions"]:
        if item["type"] == "const":
            kind = strings if isinstance(item["value"], str) else numbers
            kind[c_name("task-diag-", item["name"]).upper()] = item["value"]
        elif "name-prefix" in item:
            for entry in spec.consts[item["name"]].entries.values():
                numbers[c_name(item["name-prefix"], entry.name).upper()] = entry.user_value()
    # The header's release is no part of the protocol.
    same({name: value for name, value in header.numbers.items()
          if not name.startswith("TASK_DIAG_VERSION")}, numbers)
    same({name: text.strip('"') for name, text in header.macros.items() if "(" not in name},
         strings)


@case
def every_group_has_its_bit():
    body = re.search(r"enum task_diag_attr \{(.*?)\}", HEADER.read_text(), re.S)[1]
    types = {name: header.numbers[name] for name in re.findall(r"^\t(TASK_DIAG_\w+)", body, re.M)}
    same({name: value for name, value in types.items() if value < 64},
         {c_name("task-diag-", entry.name).upper(): entry.value
          for entry in spec.consts["groups"].entries.values()})


@case
def every_struct_agrees():
    def of_header(member):
        return f"binary {member.size}" if "[" in member.type else member.type.lstrip("_")

    def of_spec(member):
        return f"binary {member.len}" if member.type == "binary" else member.type

    same({name: [(m.name, of_header(m)) for m in struct.members]
          for name, struct in header.structs.items()},
         {c_name("struct task-diag-", name): [(c_name(m.name), of_spec(m)) for m in const.members]
          for name, const in spec.consts.items() if const["type"] == "struct"})


@case
def every_payload_is_what_the_header_says():
    def of_header(name):
        comment = re.search(rf"^\t{name} = \d+,(.*)", HEADER.read_text(), re.M)[1]
        payload = re.search(r"struct task_diag_\w+|nest of \w+|\bu(32|64)\[?|string", comment)
        return payload[0] if payload else "u64" if name.startswith("TASK_DIAG_INFO_") else "binary"

    def of_spec(attr):
        if attr.struct_name:
            return c_name("struct task-diag-", attr.struct_name)
        if attr.type == "nest":
            return f"nest of task_diag_{attr['nested-attributes']}_attr"
        return f"{attr.sub_type}[" if attr.sub_type else attr.type

    same({name: of_header(name) for name, _ in attributes()},
         {name: of_spec(attr) for name, attr in attributes()})


@case
def the_operations_list_every_attribute():
    for op in spec.ops.values():
        listed = [name for message in op["dump"].values() for name in message["attributes"]]
        same([name for name in op.attr_set.attrs if name not in ONLY_ON_THE_FILE], listed)


spec = SpecFamily(str(SPEC), "")
header = Header("linux/task_diag.h")
run()
