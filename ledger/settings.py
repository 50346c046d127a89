"""Settings, read from `LEDGER_*` environment variables."""

from pathlib import Path

import platformdirs
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

APPLICATION = "claim-ledger"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="LEDGER_", env_ignore_empty=True)

    url: str | None = None
    home: Path = Field(default_factory=lambda: platformdirs.user_data_path(APPLICATION))
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path(APPLICATION))
    debian_mirror: str | None = None
    embedding_url: str | None = None
    embedding_model: str | None = None
    embedding_api_key: SecretStr | None = None
