"""Which sites may embed the chat, and which of them are partners."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from orchestrator.environment import CommaList, Environ, SettingsGroup
from orchestrator.settings import Settings, normalise_origin


class SiteSettings(SettingsGroup):
    allowed_origins: Annotated[
        CommaList, AfterValidator(lambda origins: tuple(map(normalise_origin, origins)))
    ] = Field(
        (),
        alias="TRIP_ALLOWED_ORIGINS",
        description="The origins, with commas between them, on whose pages the widget may run.",
    )


class Sites:
    def __init__(self, environ: Environ, settings: Settings) -> None:
        self._partners = settings.whitelabels
        self._allowed = {*SiteSettings.load(environ).allowed_origins, *self._partners}
        if settings.public_url:
            public = urlsplit(settings.public_url)
            self._allowed.add(normalise_origin(f"{public.scheme}://{public.netloc}"))

    def allows(self, origin: str | None, base_url: str) -> bool:
        """A client without an origin is no web page, and could have claimed any."""
        if origin is None:
            return True
        try:
            site = normalise_origin(origin)
        except ValueError:
            return False
        if site in self._allowed:
            return True
        # A proxy that ends TLS shows us http where the page has https.
        own = (base_url, base_url.replace("http:", "https:", 1)) if base_url else ()
        return site in map(normalise_origin, own)

    def whitelabel(self, origin: str | None) -> str | None:
        """Of an origin that is allowed."""
        site = origin and normalise_origin(origin)
        return site if site in self._partners else None
