"""The file that marks a load folder as an export."""

from pydantic import Field

from ledger.records.fields import Id, Record, Tenant, Time

MANIFEST = "export.json"


class Manifest(Record):
    """`sizes` has each file's bytes, and `needs_reviewer` names what only a reviewer may load."""

    tenant: Tenant
    exported_at: Time
    sizes: dict[Id, int]
    needs_reviewer: list[Id] = Field(default_factory=list)
