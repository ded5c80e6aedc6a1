"""The ways in which people can be recruited."""

from useevents.collection.invites import Invites
from useevents.collection.prolific.recruiter import ProlificRecruiter
from useevents.collection.recruiter import Recruiter

RECRUITER_CLASSES: tuple[type[Recruiter], ...] = (Invites, ProlificRecruiter)
