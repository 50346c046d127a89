"""What is particular to Slack's exports: a folder for each channel, a file for each day, and lists beside them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import unescape
from zoneinfo import ZoneInfo

from ledger import limits
from ledger.errors import InvalidInput
from ledger.formats import dates, json_files, text_files
from ledger.records import times

LISTS = ("users", "org_users", "channels", "groups", "dms", "mpims", "integration_logs", "canvases", "content_flags")
# The subtypes of what Slack itself writes, such as "@Ann has joined the channel".
NOTICE = re.compile(r"(channel|group)_.*|(un)?pinned_item|bot_(add|remove)|message_(changed|deleted)|tombstone")
MARKUP = re.compile(r"<((?:[@#!]|[a-z]+:)[^<>|]+)(?:\|([^<>]*))?>")
# They repeat the text or the speaker, at length.
LEFT_OUT = ("blocks", "user_profile", "bot_profile")


class Member(NamedTuple):
    name: str | None = None
    zone: str | None = None


def is_message(record: Mapping[str, Any]) -> bool:
    return record.get("type") == "message" and "ts" in record and "role" not in record and "content" not in record


def is_list(path: Path) -> bool:
    """Whether it is one of the files in which an export lists its members, channels and the like."""
    return path.stem in LISTS and _members_file(path.parent) is not None


def thread(record: Mapping[str, Any]) -> str | None:
    return f"thread-{record['thread_ts']}" if record.get("thread_ts") else None


def raw_text(record: Mapping[str, Any]) -> str:
    return f"{record.get('user') or record.get('bot_id')}: {record.get('text')}"


class Workspace:
    """That of one day's file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._profiled: dict[str, str] = {}

    def plain(self, record: Mapping[str, Any]) -> dict[str, Any] | None:
        """The message in the fields that any chat has, or None if it is a notice."""
        text = record.get("text") or ""
        if NOTICE.fullmatch(str(record.get("subtype"))) or not text:
            return None
        user = str(record.get("user") or "")
        if user and (profiled := _name(record.get("user_profile"))):
            self._profiled[user] = profiled
        plain = {name: value for name, value in record.items() if name not in LEFT_OUT}
        if record.get("subtype") == "bot_message" or "bot_profile" in record:
            name = record.get("username") or _name(record.get("bot_profile")) or record.get("bot_id")
            plain |= {"role": "bot", "name": name}
        else:
            plain["name"] = self._name_of(user) or record.get("name")
        if isinstance(text, str):
            plain["text"] = unescape(MARKUP.sub(self._spelt_out, text))
        if (zone := self._members.get(user, Member()).zone) and (time := dates.read(record["ts"], "ts")):
            with suppress(KeyError, ValueError):  # A zone that this machine does not know.
                plain["ts"] = times.parse(time).start.astimezone(ZoneInfo(zone)).isoformat()
        return plain

    def _name_of(self, user: str) -> str | None:
        return self._members.get(user, Member()).name or self._profiled.get(user)

    def _spelt_out(self, markup: re.Match[str]) -> str:
        target, label = markup.groups()
        if target.startswith("@"):
            return "@" + (self._name_of(target[1:]) or label or target[1:])
        if target.startswith("#"):
            return "#" + (label or target[1:])
        if target.startswith("!"):
            return label or "@" + target[1:]
        return f"{label} ({target})" if label and not target.endswith(label) else label or target

    @cached_property
    def _members(self) -> dict[str, Member]:
        path = _members_file(self._path.resolve().parent.parent)
        return _read_members(path, path.stat().st_mtime_ns) if path else {}


def _members_file(folder: Path) -> Path | None:
    found = (folder / name for name in ("users.json", "org_users.json") if (folder / name).is_file())
    return next(found, None) if (folder / "channels.json").is_file() else None


@lru_cache(maxsize=1)  # Every day of every channel needs it.
def _read_members(path: Path, _changed_at: int) -> dict[str, Member]:
    try:
        listed = json_files.parse(text_files.read(path, limits.DOCUMENT_LINE_LENGTH, None))
    except InvalidInput as error:
        raise InvalidInput(f"the export's {path.name} cannot be read: {error}") from None
    return {
        str(each.get("id")): Member(_name(each.get("profile")) or _name(each), str(each.get("tz") or ""))
        for each in (listed if isinstance(listed, list) else ())
        if isinstance(each, dict)
    }


def _name(profile: object) -> str | None:
    names = (profile.get(each) for each in ("real_name", "display_name", "name")) if isinstance(profile, dict) else ()
    return next((name for name in names if isinstance(name, str) and name.strip()), None)
