"""The shapes that pages share: a filtered list, and a form that calls one service."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django_filters import FilterSet

from fabricops.accounts.models import Role, User
from fabricops.common.errors import FabricOpsError, InputError, status_of
from fabricops.common.spreadsheet import write_csv
from fabricops.web.versions import TAG_FIELD, StaleError, require_unchanged, tag_of_form

BATCH = 500

# By heading: a dotted path from the row, or a function of it.
Columns = Mapping[str, str | Callable[[Any], object]]

PAGE_SIZE = 50
MAX_EXPORTED_ROWS = 500_000


class ChosenRows(Sequence[Any]):
    """For a list whose rows are costly to choose: counting and paging would each choose them again."""

    def __init__(self, rows: QuerySet[Any], keys: list[int]) -> None:
        self.rows, self.keys = rows, keys

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.rows.get(pk=self.keys[index])
        found = self.rows.in_bulk(self.keys[index])
        return [found[key] for key in self.keys[index]]

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), BATCH):
            yield from self[start : start + BATCH]


# The columns of a list's CSV export, and their cells.


def columns(
    attributes: str = "", **others: str | Callable[[Any], object]
) -> dict[str, str | Callable[[Any], object]]:
    """`attributes`, apart by spaces, are their own headings."""
    return {**{name: name for name in attributes.split()}, **others}


def as_csv(rows: Iterable[object], wanted: Columns) -> str:
    return write_csv(
        list(wanted), ([_cell(_value(row, each)) for each in wanted.values()] for row in rows)
    )


def _value(row: object, column: str | Callable[[Any], object]) -> object:
    if callable(column):
        return column(row)
    for name in column.split("."):
        row = None if row is None else getattr(row, name)
    return row


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="seconds")
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value


class Request(HttpRequest):
    """A request that has passed the login middleware."""

    user: User
    htmx: bool


def posted(request: HttpRequest) -> tuple[Any, Any]:
    """A form's first two arguments: bound on a POST, unbound otherwise."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)


def query_id(request: HttpRequest, name: str) -> int:
    text = request.GET.get(name, "")
    if not text.isdecimal() or len(text) > 18:
        raise Http404
    return int(text)


def list_page(
    request: HttpRequest,
    template: str,
    rows: FilterSet | QuerySet[Any] | Sequence[Any],
    export: Columns,
    **context: Any,
) -> HttpResponse:
    """One page of the rows; with `?export=csv`, all of them."""
    if isinstance(rows, FilterSet):
        context["filters"] = rows.form
        # An empty list must then not say that there is no data.
        context["is_filtered"] = rows.form.has_changed()
        # A filter that is not understood must not pass for one that found everything.
        rows = rows.qs.none() if rows.errors else rows.qs
    paginator = Paginator(rows, PAGE_SIZE)
    if request.GET.get("export") != "csv" or getattr(context.get("filters"), "errors", None):
        page = paginator.get_page(request.GET.get("page"))
        return render(request, template, {"page": page, "can_export": True, **context})
    if paginator.count > MAX_EXPORTED_ROWS:
        raise InputError(
            f"An export may have {MAX_EXPORTED_ROWS:,} rows, not {paginator.count:,}. Filter the list."
        )
    content = as_csv(rows.iterator(1000) if isinstance(rows, QuerySet) else rows, export)
    return download(
        content, f"{slugify(request.path.replace('/', ' '))}.csv", "text/csv; charset=utf-8"
    )


def form_page(
    request: Request,
    form: forms.BaseForm,
    submit: Callable[[dict[str, Any]], object],
    *,
    title: str,
    back: str,
    button: str = "Save",
    role: str = Role.OPERATOR,
    template: str = "components/form_page.html",
    edits: bool = False,
    **context: Any,
) -> HttpResponse:
    """Call `submit` with the cleaned values, then go to the response it returns, or `back`.

    A refusal shows above the form, which keeps what was typed. A form that `edits` the values that it starts from, as
    a stored record's does, is refused if someone has changed them meanwhile.
    """
    request.user.require(role)
    if isinstance(form, forms.ModelForm) and not form.instance._state.adding:
        context.setdefault("subject", form.instance)
        edits = True
    # It stays the tag that was opened, until a refusal has shown what is stored now.
    tag = form.data.get(TAG_FIELD, tag_of_form(form)) if edits else ""
    status = 400 if form.is_bound else 200
    if form.is_valid():
        try:
            if edits:
                require_unchanged(form)
            result = submit(form.cleaned_data)
        except FabricOpsError as error:
            form.add_error(None, str(error))
            status = status_of(error)
            if edits and isinstance(error, StaleError):
                tag = tag_of_form(form)
        except ValidationError as error:
            _add_errors(form, error)
        else:
            return result if isinstance(result, HttpResponse) else redirect(back)
    form.tag = tag  # type: ignore[attr-defined]
    context |= {"form": form, "title": title, "back": back, "button": button}
    return render(request, template, context, status=status)


def edit_page(
    request: Request,
    form_class: type[forms.ModelForm],
    pk: int | None,
    save: Callable[[User, Any, dict[str, Any]], object],
    **options: Any,
) -> HttpResponse:
    """Add or edit one plain record through its service."""
    model = form_class._meta.model

    def load() -> Any:
        return get_object_or_404(model, pk=pk) if pk else model()

    def submit(values: dict[str, Any]) -> None:
        # A fresh copy, because a model form writes to its own while it validates.
        messages.success(request, f"Saved {save(request.user, load(), values)}.")

    instance = load()
    noun = options.pop("noun", model._meta.verbose_name)
    title = f"Edit {instance}" if pk else f"New {noun}"
    form = form_class(*posted(request), instance=instance, initial=options.pop("initial", None))
    return form_page(request, form, submit, title=title, **options)


def download(content: str | bytes, filename: str, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=filename)
    return HttpResponse(
        content, content_type=content_type, headers={"Content-Disposition": disposition}
    )


def _add_errors(form: forms.BaseForm, error: ValidationError) -> None:
    by_field = error.message_dict if hasattr(error, "error_dict") else {"": error.messages}
    for name, texts in by_field.items():
        form.add_error(name if name in form.fields else None, ValidationError(texts))
