"""Study folders of format 1, in which the ICP family had other defaults."""

from dataclasses import replace

from .entries import Entry

# These ran as they now do with `like_r`.
_LIKE_R = ("icp", "pc_icp")
# These gave results that only `like_r` now gives, if anything does.
_REVISED = ("pooled_icp", "hidden_icp", "subset_hidden_icp")


def migrated(fingerprint: str) -> str:
    """A stored method's fingerprint, as that of `as_begun` for it."""
    method, _, options = fingerprint.partition("(")
    if method not in _LIKE_R:
        return fingerprint
    return f"{method}(like_r=True, {options}" if options else f"{method}(like_r=True)"


def as_begun(entry: Entry) -> Entry:
    if entry.method not in _LIKE_R:
        return entry
    return replace(entry, options={"like_r": True} | entry.options)


def cannot_resume(entry: Entry) -> bool:
    return entry.method in _REVISED and not entry.options.get("like_r")
