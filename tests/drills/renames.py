"""A fabric file whose devices have been renamed, as the design has them afterwards."""

from tests import world


def renamed(document, **new_names):
    for device in document["devices"]:
        if device["name"] in new_names:
            device.update(name=new_names[device["name"]], former_names=[device["name"]])
    for link in document["links"]:
        link.update({end: new_names.get(link[end], link[end]) for end in "ab"})
    return document


def rename(user, fabric, document, **new_names):
    world.import_revision(
        user, fabric, world.as_file(renamed(document, **new_names)), "renamed.json"
    )
    fabric.refresh_from_db()
