"""Queries on the index for front matter, including the fields that a record inherits."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from predictive.formatting import format_field_value
from predictive.records.index.database import JSON_ITEMS
from predictive.records.index.reader import (
    IndexReader,
)
from predictive.records.schema.definitions import Field, format_template
from predictive.records.types import ensure_list


class FieldReader(IndexReader):
    """The part of `Catalog` that reads fields."""

    def get_field_values(self, name: str, kind: str | None = None) -> dict[str, list[str]]:
        """Return the values of the field `name` as text, for each record of `kind` that has any."""
        values = {}
        for prefix in [kind] if kind else self.schema.kinds:
            rows = self._run_query(
                """SELECT file_id, id, fields -> ?
                   FROM states CROSS JOIN front_matter USING (file_id) WHERE kind = ?""",
                (f"$.{json.dumps(name, ensure_ascii=False)}", prefix),
            )
            field = self.schema.kinds[prefix].fields.get(name)
            if field and field.derive_from:
                by_file = self._query_inherited_values(field, [row[0] for row in rows])
            else:
                by_file = {file_id: json.loads(text) for file_id, _, text in rows if text}
            for file_id, record_id, _ in rows:
                if items := ensure_list(by_file.get(file_id)):
                    values[record_id] = list(map(format_field_value, items))
        return values

    def _query_fields(
        self, where: str, parameters: Sequence[Any] = ()
    ) -> dict[str, dict[str, Any]]:
        sql = f"""SELECT file_id, id, kind, fields
                  FROM states JOIN front_matter USING (file_id) WHERE {where}"""
        rows = self._run_query(sql, parameters)
        fields_by_file = {row[0]: json.loads(row[3]) for row in rows}
        for prefix in {row[2] for row in rows}:
            for field in self._inherited_fields[prefix]:
                file_ids = [row[0] for row in rows if row[2] == prefix]
                for file_id, value in self._query_inherited_values(field, file_ids).items():
                    fields_by_file[file_id][field.name] = value
        return {record_id: fields_by_file[file_id] for file_id, record_id, *_ in rows}

    @cached_property
    def _inherited_fields(self) -> dict[str, list[Field]]:
        """The fields derived from a linked record, by kind prefix."""
        return {
            prefix: [field for field in kind.fields.values() if field.derive_from]
            for prefix, kind in self.schema.kinds.items()
        }

    def _query_inherited_values(self, field: Field, file_ids: list[int]) -> dict[int, Any]:
        """Return the value of `field`, derived from the record that each of `file_ids` links to."""
        relation, _, index = (field.derive_from or "").rstrip("]").partition("[")
        template = field.derive or ""
        # Copying a whole field is the usual case, and needs only that field's JSON.
        copied_name = match[1] if (match := re.fullmatch(r"\{(\w+)\}", template)) else None
        sources = defaultdict(list)
        for file_id, text in self._run_query(
            f"""SELECT refs.file_id, fields -> ? FROM refs CROSS JOIN names USING (key)
                CROSS JOIN front_matter ON front_matter.file_id = names.file_id
                WHERE refs.file_id IN {JSON_ITEMS} AND field = ? AND NOT is_shadowed
                ORDER BY refs.file_id, position""",
            (f"$.{copied_name}" if copied_name else "$", json.dumps(file_ids), relation),
        ):
            sources[file_id].append(text)
        values, position = {}, int(index) if index.isdecimal() else 0
        for file_id, texts in sources.items():
            if position < len(texts) and texts[position]:
                source = json.loads(texts[position])
                if value := source if copied_name else format_template(template, source):
                    values[file_id] = value
        return values
