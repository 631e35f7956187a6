from django.db import migrations


def cut_to_what_is_proven(limit):
    if limit["proven"]:
        return limit
    role, count = limit["role"], limit["proven_up_to"]
    plural = role if count == 1 else "leaves" if role == "leaf" else f"{role}s"
    text = (
        f"At most {count} {plural} out at once: proven for any choice."
        if count
        else f"It is not proven that every {role} may be out, even alone."
    )
    text += " For more, ask about the very switches, or plan waves."
    return limit | {"most_out": count, "proven": True, "breaking": [], "text": text}


def keep_proven_limits(apps, schema_editor):
    insights = apps.get_model("topology", "Insights").objects.using(schema_editor.connection.alias)
    for pk, limits in list(insights.values_list("pk", "limits")):
        if limits and not all(limit["proven"] for limit in limits):
            insights.filter(pk=pk).update(limits=list(map(cut_to_what_is_proven, limits)))


class Migration(migrations.Migration):
    dependencies = [("topology", "0014_routes_of_a_source")]

    operations = [migrations.RunPython(keep_proven_limits, migrations.RunPython.noop)]
