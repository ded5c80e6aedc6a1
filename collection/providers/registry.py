"""The ways in which people can be recruited."""

from useevents.collection.providers.invites import Invites
from useevents.collection.providers.prolific import ProlificRecruiter
from useevents.collection.providers.recruiter import Recruiter

RECRUITER_CLASSES: tuple[type[Recruiter], ...] = (Invites, ProlificRecruiter)
