from benchmarks.load.history import add_history, count_queries
from fabricops.accounts.models import User
from lab.crawl import crawl


def test_no_page_asks_more_queries_as_the_data_grows(demo, page):
    client = page(User.objects.get(username="admin"))
    addresses = [
        address for address, _ in crawl(lambda address: client.get(address, follow=True).text)
    ]
    addresses += [f"/api/v1/{name}/" for name in ("changes", "drills", "runs", "events")]
    before = {address: count_queries(client, address) for address in addresses}
    add_history(changes=25, samples=500, awaiting_review=5)
    after = {address: count_queries(client, address) for address in addresses}
    assert {
        address: (before[address], count)
        for address, count in after.items()
        if count > before[address]
    } == {}
