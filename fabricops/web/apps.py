from django.apps import AppConfig


class WebConfig(AppConfig):
    name = "fabricops.web"

    def ready(self) -> None:
        from fabricops.server.duties import EXPIRERS
        from fabricops.web.idempotency import expire_keyed_requests

        EXPIRERS.register(expire_keyed_requests)
