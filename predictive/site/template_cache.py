"""Jinja's bytecode cache, stored with the other code that is compiled from the installation."""

from typing import override

from jinja2 import BytecodeCache
from jinja2.bccache import Bucket

from predictive.code_cache import read_cached_code, write_cached_code
from predictive.site.code_version import hash_installed_code


class TemplateCache(BytecodeCache):
    """The compiled templates, which would otherwise take a part of every short build."""

    @override
    def load_bytecode(self, bucket: Bucket) -> None:
        if data := read_cached_code(f"template-{bucket.key}", hash_installed_code()):
            bucket.bytecode_from_string(data)

    @override
    def dump_bytecode(self, bucket: Bucket) -> None:
        data = bucket.bytecode_to_string()
        write_cached_code(f"template-{bucket.key}", hash_installed_code(), data)
