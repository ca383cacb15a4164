"""What a host's journal tells a reader. Only what is picked here leaves the host, so no secret does."""

from __future__ import annotations

from typing import Any, Iterator, Mapping, Sequence

from .._core.zxid import to_hex
from .._host.journal import Event, Journal, attempts, newest
from .._kafka.secrets import shown


def read(state_dir: str, role: str) -> dict[str, Any]:
    return told(Journal(state_dir, role).events())


def told(events: Sequence[Event]) -> dict[str, Any]:
    changes = [{"time": e["time"], "what": what, "backups": kept} for e in events for what, kept in _changes(e)]
    return {"changes": changes, "attempts": list(map(_attempt, attempts(events)))}


def _changes(event: Event) -> Iterator[tuple[str, list[str]]]:
    name = event["event"]
    if name == "backed_up":
        yield "Backed up zoo.cfg, and set any old data aside.", [event["config_backup"], *event["data"].values()]
    elif name == "configured":
        own_id = event["joined"]["observing"]["server"]["id"]
        yield f"Became observer {own_id}, with {_listed(event['settings'])}.", list(event["data"].values())
    elif name == "rehearsing":
        yield f"Began rehearsal {event['number']}, as a voter behind the fence.", [event["backup"]]
    elif name == "rehearsed":
        yield f"Left the rehearsal ({event['verdict']['outcome']}), and dropped its data.", []
    elif name == "copying":
        yield f"Took the newer copy of {event['giver']}, as the source was lost.", list(event["data"].values())
    elif name == "armed":
        yield f"Copied its data, and was armed for attempt {event['plan']['attempt']}.", [event["data_backup"]]
    elif name == "emptied":
        yield "Served Kafka while the others restarted, and then set its data aside.", list(event["data"].values())
    elif name == "finished":
        yield "Became a voter, behind the fence." if event["outcome"] == "promoted" else "Undid the attempt.", []
    elif name == "edited":
        values = shown(event["settings"], event["keys"])
        listed = (key if values.get(key) is None else f"{key}={values[key]}" for key in event["keys"])
        yield f"Set {', '.join(listed)}.", [event["backup"]]
    elif name == "started":
        yield event["failure"] or event.get("unclean_stop") or "Restarted Kafka.", []
    elif name == "enabled":
        yield "Set ZooKeeper to start on boot.", []
    elif name == "sealing":
        yield f"Sealed {event['path']} on the source. The old ACL is in this host's journal.", []
    elif name == "reverted":
        yield "Took our edits out of its config.", []
    elif name == "cleaned":
        fence = "kept the fence" if event.get("keeps_fence") else "took the fence down"
        yield f"Dropped the other tenants' znodes, and {fence}.", []


def _attempt(events: Sequence[Event]) -> dict[str, Any]:
    """Seconds count from the start of the window."""
    plan = events[0]["plan"]
    states = {event["state"]: event for event in events if event["event"] == "state"}
    ready = states.get("READY", {})
    finished = newest(events, "finished")
    return {
        "number": plan["attempt"],
        "time": events[0]["time"],
        "timer_seconds": plan["timer_seconds"],
        "expiry_seconds": plan["expiry_seconds"],
        "states": {name: event["seconds"] for name, event in states.items() if event["seconds"] is not None},
        "severed_after": ready.get("severed_after"),
        "served_after": finished.get("seconds"),
        "mark": to_hex(ready["mark"]) if ready else None,
        "last_zxid": to_hex(ready["last_zxid"]) if ready else None,
        "outcome": finished.get("outcome"),
        "trouble": next((event["trouble"] for event in events if event.get("trouble")), None),
    }


def _listed(settings: Mapping[str, str | None]) -> str:
    return ", ".join(f"{key}={value}" for key, value in settings.items() if value is not None)
