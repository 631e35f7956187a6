"""What the topology app's tests do again and again."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests import world
from topology.core.formats import read_bytes
from topology.models import Capture, Fabric, Overlay, Revision, Snapshot
from topology.services import revisions
from topology.services.insights import find_insights
from topology.services.reading import File, Submission

UNCLEAR_PLAN = (
    "Von,Buchse,Nach,Buchse\ngpu1,1,leaf1,1\ngpu2,1,leaf2,1\nleaf1,33,spine1,1\nleaf2,33,spine1,2\n"
)


def upload(content, name="capture.txt"):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def capture(user, content, fabric=None, name="lab", **options):
    """Imports a capture's text or a fabric file's document, and gives the fabric as it then is."""
    content = content.encode() if isinstance(content, str) else world.as_file(content)
    return revisions.import_capture(
        user, Submission([File(content, "capture")]), fabric, name=name, **options
    ).fabric


def take(fabric, content, **options):
    """As a source would. The fabric is read again afterwards."""
    content = content.encode() if isinstance(content, str) else world.as_file(content)
    taken = revisions.take_capture(None, fabric, read_bytes(content, "poll"), "poll", **options)
    fabric.refresh_from_db()
    return taken


def undated(lab):
    return "\n".join(
        line for line in lab.ibnetdiscover().splitlines() if "generated on" not in line
    )


def hall_without(*names, **shape):
    document = world.hall(**shape)
    return document | {
        "devices": [device for device in document["devices"] if device["name"] not in names],
        "links": [
            link for link in document["links"] if link["a"] not in names and link["b"] not in names
        ],
    }


def renamed(document, **names):
    def as_now(entry, *keys):
        return entry | {key: names.get(entry[key], entry[key]) for key in keys}

    devices = [as_now(device, "name") for device in document["devices"]]
    return document | {
        "devices": devices,
        "links": [as_now(link, "a", "b") for link in document["links"]],
    }


def taken_on(lab, day):
    return f"# Topology file: generated on {day} 10:00:00 2026\n{undated(lab)}"


def hall_with(change):
    """`change` gives each link's new values, by its `a` end, or None to leave the link out."""
    document = world.hall()
    changed = [
        (link, change.get(f"{link['a']}:{link['a_port']}", {})) for link in document["links"]
    ]
    return document | {"links": [link | values for link, values in changed if values is not None]}


def with_insights(fabric):
    find_insights(fabric.revision.analysis.insights.pk)
    return fabric


def open_faults(fabric):
    return sorted(map(str, fabric.faults.filter(cleared_at=None)))


def stored():
    return [model.objects.count() for model in (Fabric, Capture, Revision, Snapshot, Overlay)]
