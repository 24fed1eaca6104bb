import contextlib
import http.client

from playwright.sync_api import expect

ECHO = {"say": "{{ user }}"}


def show(page, provider, scenario=None):
    if scenario:
        provider.load(scenario)
    page.goto(f"{provider.url}/_sim/")
    expect(page.get_by_role("status")).to_have_text("Live")


def outline(page):
    """The headings and the records of the list, in order."""
    return page.locator(".heading b, .row .line")


def headline(page):
    return page.locator(".verdict h2")


def cut_short(send, *args, **fields):
    with contextlib.suppress(http.client.HTTPException, ConnectionError):
        send(*args, **fields)
