from django.http import HttpResponse
from django.shortcuts import redirect, render

from drills.overview.services.fabrics_now import fabrics_now
from drills.overview.services.needs import MOST_SHOWN, needs_of
from drills.overview.services.search import MOST_HITS, exact_hits, search
from fabricops.web.navigation import SET_UP
from fabricops.web.pages import Request


def home(request: Request) -> HttpResponse:
    if request.GET.get("part") == "fabrics":
        return render(request, "overview/fabrics_now.html", {"fabrics": fabrics_now()})
    needs = needs_of(request.user)
    steps = [(step, request.user.has_role(step.role)) for step in needs.first_steps]
    context = {
        "needs": needs,
        "follow_ups": list(dict.fromkeys([*needs.overdue_follow_ups, *needs.follow_ups])),
        "shown": f":{MOST_SHOWN}",
        "has_fabric": needs.first_steps[0].is_done,
        "steps": steps,
        "steps_done": sum(step.is_done for step in needs.first_steps),
        "next_step": next((step for step in needs.first_steps if not step.is_done), None),
    }
    return render(request, "overview/home.html", context)


def set_up(request: Request) -> HttpResponse:
    groups = {
        heading: [setting for setting in settings if request.user.has_role(setting.role)]
        for heading, settings in SET_UP.items()
    }
    return render(request, "overview/set_up.html", {"groups": groups})


def search_page(request: Request) -> HttpResponse:
    text = request.GET.get("q", "")
    exact = exact_hits(text)
    if len(exact) == 1:
        return redirect(exact[0].url)
    result = search(text, exact)
    context = {
        "searched": text.strip(),
        "hits": [*result.exact, *result.others],
        "result": result,
        "most": MOST_HITS,
    }
    return render(request, "overview/search.html", context)
