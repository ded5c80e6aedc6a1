"""The same event with its two objects in the other order. An only object stays first."""

from useevents.events import Event

_OTHER = {"primary": "secondary", "secondary": "primary"}


def swap_objects(event: Event) -> Event:
    if event.secondary is None:
        return event
    fields = event.model_dump()
    fields["primary"], fields["secondary"] = fields["secondary"], fields["primary"]
    fields["held"] = _OTHER.get(event.held, event.held)
    for final in fields["final"] or ():
        final["key"] = _OTHER.get(final["key"], final["key"])
        final["location"]["of"] = _OTHER.get(final["location"]["of"], final["location"]["of"])
    return Event.model_validate(fields)
