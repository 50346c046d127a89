"""Who is reading or writing."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Final, Self

from ledger.errors import PermissionDenied
from ledger.records import fields

DEFAULT = "default"


class AllScopes(Enum):
    ALL = "*"


ALL_SCOPES: Final = AllScopes.ALL
"""For operators: every scope of the tenant, now and to come."""


@dataclass(frozen=True)
class Caller:
    tenant: str
    scopes: tuple[str, ...] | AllScopes = ALL_SCOPES
    actor: str | None = None

    @classmethod
    def checked(cls, tenant: str, scopes: Iterable[str] | AllScopes, actor: str | None = None) -> Self:
        if not isinstance(scopes, AllScopes):
            names = [scopes] if isinstance(scopes, str) else scopes or ()
            scopes = tuple(sorted({fields.checked(fields.Scope, "scopes", name) for name in names}))
            if not scopes:
                raise PermissionDenied('A caller needs at least one scope, such as scopes=["default"].')
        return cls(fields.checked(fields.Tenant, "tenant", tenant), scopes, fields.optional(fields.Id, "actor", actor))

    @property
    def default_scopes(self) -> list[str]:
        """What a document is given if it names no scopes."""
        return [DEFAULT] if isinstance(self.scopes, AllScopes) else list(self.scopes)

    @property
    def scopes_setting(self) -> str:
        """The value of `ledger.scopes` in SQL: an array literal, or `*`."""
        if isinstance(self.scopes, AllScopes):
            return "*"
        escaped = (name.replace("\\", "\\\\").replace('"', '\\"') for name in self.scopes)
        return "{" + ",".join(f'"{name}"' for name in escaped) + "}"
