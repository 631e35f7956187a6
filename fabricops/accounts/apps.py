from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "fabricops.accounts"

    def ready(self) -> None:
        from fabricops.accounts.throttling import expire_tries
        from fabricops.server.duties import EXPIRERS

        EXPIRERS.register(expire_tries)
