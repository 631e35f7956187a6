from django import template

from fabricops.web import navigation

register = template.Library()
register.filter("menu", navigation.menu_for)
register.filter("pages_beside", navigation.pages_beside)
register.filter("is_under_set_up", navigation.is_under_set_up)
