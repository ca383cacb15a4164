"""What a host's journal tells a reader. Only what is picked here leaves the host, so no secret does."""

from __future__ import annotations

from typing import Any, Iterator, Mapping, Sequence, TypedDict

from .secrets import shown, without_output

Event = Mapping[str, Any]


class Deed(TypedDict):
    time: float
    what: str
    backups: list[str]


class Attempt(TypedDict):
    """Seconds count from when this host blocked its clients."""

    number: int
    time: float
    timer_seconds: float
    expiry_seconds: float
    states: dict[str, float]
    severed_after: float | None
    served_after: float | None
    mark: str | None
    last_zxid: str | None
    outcome: str | None
    trouble: str | None


class History(TypedDict):
    changes: list[Deed]
    attempts: list[Attempt]


def told(events: Sequence[Event]) -> History:
    deeds = (Deed(time=event["time"], what=what, backups=kept) for event in events for what, kept in _deeds(event))
    starts = [index for index, event in enumerate(events) if event["event"] == "armed"]
    attempts = (_attempt(events[start:end]) for start, end in zip(starts, [*starts[1:], len(events)]))
    return History(changes=list(deeds), attempts=list(attempts))


def _deeds(event: Event) -> Iterator[tuple[str, list[str]]]:
    name = event["event"]
    if name == "adopted":
        yield "Backed up zoo.cfg, and set any old data aside.", [event["config_backup"], *event["data"].values()]
    elif name == "configured":
        own_id = event["joined"]["observing"]["server"]["id"]
        yield f"Became observer {own_id}, with {_listed(event['settings'])}.", list(event["data"].values())
    elif name == "armed":
        yield f"Copied its data, and was armed for attempt {event['order']['attempt']}.", [event["data_backup"]]
    elif name == "finished":
        yield "Became a voter, behind the fence." if event["outcome"] == "promoted" else "Undid the attempt.", []
    elif name == "edited":
        values = shown(event["settings"], event["keys"])
        listed = (key if values.get(key) is None else f"{key}={values[key]}" for key in event["keys"])
        yield f"Set {', '.join(listed)}.", [event["backup"]]
    elif name == "started":
        yield without_output(event["setback"] or event.get("unclean_stop") or "Restarted Kafka."), []
    elif name == "enabled":
        yield "Set ZooKeeper to start on boot.", []
    elif name == "sealing":
        yield f"Sealed {event['path']} on the source. The old ACL is in this host's journal.", []
    elif name == "reverted":
        yield "Took our edits out of its config.", []
    elif name == "cleaned":
        yield "Dropped the other tenants' znodes, and took the fence down.", []


def _attempt(events: Sequence[Event]) -> Attempt:
    order = events[0]["order"]
    states = {event["state"]: event for event in events if event["event"] == "state"}
    ready = states.get("READY", {})
    finished: Event = next((event for event in events if event["event"] == "finished"), {})
    return Attempt(
        number=order["attempt"],
        time=events[0]["time"],
        timer_seconds=order["timer_seconds"],
        expiry_seconds=order["expiry_seconds"],
        states={name: event["seconds"] for name, event in states.items() if event["seconds"] is not None},
        severed_after=ready.get("severed_after"),
        served_after=finished.get("seconds"),
        mark=ready.get("mark"),
        last_zxid=ready.get("last_zxid"),
        outcome=finished.get("outcome"),
        trouble=next((without_output(event["trouble"]) for event in events if event.get("trouble")), None),
    )


def _listed(settings: Mapping[str, str | None]) -> str:
    return ", ".join(f"{key}={value}" for key, value in settings.items() if value is not None)
